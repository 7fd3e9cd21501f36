package relay

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/net/http/httpproxy"

	"github.com/council-action/council-action/internal/codex"
)

// network is the way to the provider that the proxy and certificate variables describe.
type network struct {
	*http.Transport
	// certificateHint says what to do about a certificate that is not trusted.
	certificateHint string
}

func newNetwork() *network {
	proxies := httpproxy.FromEnvironment()
	all := cmp.Or(os.Getenv("ALL_PROXY"), os.Getenv("all_proxy"))
	proxies.HTTPProxy, proxies.HTTPSProxy = cmp.Or(proxies.HTTPProxy, all), cmp.Or(proxies.HTTPSProxy, all)
	proxy := proxies.ProxyFunc()
	roots, unread := trustedRoots()
	return &network{
		&http.Transport{
			Proxy:           func(r *http.Request) (*url.URL, error) { return proxy(r.URL) },
			DialContext:     (&net.Dialer{Timeout: 20 * time.Second}).DialContext,
			TLSClientConfig: &tls.Config{RootCAs: roots}, TLSHandshakeTimeout: 20 * time.Second,
			ForceAttemptHTTP2: true, HTTP2: &http.HTTP2Config{SendPingTimeout: time.Minute},
			MaxIdleConnsPerHost: 64, IdleConnTimeout: time.Minute, MaxResponseHeaderBytes: 1 << 20,
		},
		unread + "To trust a private authority, set CODEX_CA_CERTIFICATE to its PEM file",
	}
}

// trustedRoots adds the certificates that the variables name to the system's. A variable that
// leads to none may be another tool's, so it is only named, in unread, once a connection fails.
func trustedRoots() (roots *x509.CertPool, unread string) {
	for _, name := range codex.CertificateVariables {
		value := os.Getenv(name)
		if value == "" {
			continue
		}
		if roots == nil {
			system, _ := x509.SystemCertPool() // a machine may have none
			roots = cmp.Or(system, x509.NewCertPool())
		}
		files, found := []string{value}, false
		for _, dir := range filepath.SplitList(value) {
			entries, _ := os.ReadDir(dir) // it is usually a file
			for _, entry := range entries {
				files = append(files, filepath.Join(dir, entry.Name()))
			}
		}
		for _, file := range files {
			pem, _ := os.ReadFile(file)
			found = roots.AppendCertsFromPEM(pem) || found
		}
		if !found {
			unread += fmt.Sprintf("%s leads to no PEM certificate. ", name)
		}
	}
	return roots, unread
}
