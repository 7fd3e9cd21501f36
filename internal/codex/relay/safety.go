package relay

import (
	"net/url"
	"strings"
	"sync"

	"github.com/council-action/council-action/internal/text"
)

// safetyIdentifier returns a function for the digest by which OpenAI tells our users apart, so that flagged traffic
// suspends one of them and not the organisation. It gives "" for any other provider, which might refuse the field.
func safetyIdentifier(endpoint *url.URL, requester func() (repository, author string)) func() string {
	host := strings.TrimSuffix(strings.ToLower(endpoint.Hostname()), ".")
	if !strings.HasSuffix("."+host, ".api.openai.com") { // a region has a host below it
		return func() string { return "" }
	}
	return sync.OnceValue(func() string {
		repository, author := requester()
		return text.Digest(strings.ToLower(repository), strings.ToLower(author)) // as long as OpenAI allows: 64 characters
	})
}
