package delegate

import (
	"cmp"
	"context"
	"net/url"
	"strings"

	"github.com/council-action/council-action/internal/codex"
	"github.com/council-action/council-action/internal/codex/relay"
	"github.com/council-action/council-action/scorecard"
)

const openAI = "https://api.openai.com/v1"

// route is the way to the model: the relay, or else a ChatGPT login, which Codex must hold itself.
type route struct {
	relay       *relay.Relay
	loginFile   string
	description string
}

const chatGPTLogin = "the stored ChatGPT login, which cannot use the relay: Codex holds the login, a rate limit restarts a conversation, " +
	"budgets are checked only between conversations, a failed one's tokens go uncounted, and requests carry neither our cache key nor a safety identifier. An API key has none of these limits"

func (r *Runner) signIn(ctx context.Context) (route, *fault) {
	install, f := r.install()
	if f != nil {
		return route{}, f
	}
	switch stored := codex.StoredLogin(); {
	case r.cfg.APIKey != "":
		return r.startRelay(r.cfg.APIKey, "an API key, which only the relay holds")
	case stored.UsesKey():
		return r.startRelay(stored.Key, "the API key that `codex login` stored, which only the relay holds")
	case r.cfg.BaseURL != "": // a ChatGPT login is for OpenAI's own servers only
		return r.startRelay("", "none, which the base URL may not need")
	}
	if file := install.LoginFile(ctx); file != "" {
		return route{loginFile: file, description: chatGPTLogin}, nil
	}
	cause := strings.TrimSpace("There is no API key, and Codex is not signed in. " + r.cfg.NoKeyHint)
	return route{}, &fault{class: scorecard.AuthExpired, cause: cause, remedy: r.cfg.NoKeyRemedy}
}

// startRelay serves until Close.
func (r *Runner) startRelay(key, description string) (route, *fault) {
	started, err := relay.Start(relay.Config{
		BaseURL: cmp.Or(r.cfg.BaseURL, openAI), Key: strings.TrimSpace(key), KeyHeader: r.cfg.KeyHeader,
		Requester: r.cfg.Requester, Mask: r.ownKeys.inDiagnostics.Mask,
	})
	if err != nil {
		return route{}, r.unknown("The relay to the provider could not be started", err)
	}
	r.background.Go(func() {
		<-r.open.Done()
		started.Close()
	})
	return route{relay: started, description: description}, nil
}

// credentials lists what a provider's error could repeat. Some gateways take their key in the URL's query.
func (c Config) credentials() []string {
	keys := []string{c.APIKey, codex.StoredLogin().Key}
	_, query, _ := strings.Cut(c.BaseURL, "?")
	values, _ := url.ParseQuery(query) // it keeps what it can read
	values.Del("api-version")
	for name := range values {
		keys = append(keys, values.Get(name), url.QueryEscape(values.Get(name)))
	}
	return keys
}
