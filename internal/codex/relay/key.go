package relay

import (
	"errors"
	"fmt"
	"net/http"
	"slices"

	"golang.org/x/net/http/httpguts"
)

// reservedHeaders carry the request itself, or are read or logged on the way to the provider.
var reservedHeaders = []string{
	"Accept", "Accept-Encoding", "Connection", "Content-Encoding", "Content-Length", "Content-Type", "Expect", "Host", "Keep-Alive",
	"Proxy-Authorization", "Proxy-Connection", "Referer", "Te", "Trailer", "Transfer-Encoding", "Upgrade", "User-Agent",
}

// CheckKeyHeader says why the key cannot be sent in the header of this name. An empty name stands for Authorization.
func CheckKeyHeader(name string) error {
	switch {
	case name != "" && !httpguts.ValidHeaderFieldName(name): // it is not quoted, since it may be a whole header with its key
		return errors.New("it is not the name of an HTTP header: give only the name, such as api-key, with no colon or value")
	case slices.Contains(reservedHeaders, http.CanonicalHeaderKey(name)):
		return fmt.Errorf("%q has its own meaning in HTTP, and cannot carry the key: name the provider's header, such as api-key", name)
	default:
		return nil
	}
}

// authorize swaps a lease's token for the key.
func (r *Relay) authorize(out *http.Request) {
	out.Header.Del("Authorization")
	switch name := http.CanonicalHeaderKey(r.cfg.KeyHeader); {
	case r.cfg.Key != "" && name != "" && name != "Authorization":
		out.Header.Set(name, r.cfg.Key)
	case r.cfg.Key != "":
		out.Header.Set("Authorization", "Bearer "+r.cfg.Key)
	case r.endpoint.User != nil:
		password, _ := r.endpoint.User.Password()
		out.SetBasicAuth(r.endpoint.User.Username(), password)
	}
}
