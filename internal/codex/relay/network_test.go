package relay

import (
	"context"
	"encoding/pem"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/codex"
)

// privateProvider serves TLS with a certificate that no system trusts, and returns that as a file.
func privateProvider(t *testing.T) (*httptest.Server, string) {
	for _, name := range append(strings.Fields("HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY"), codex.CertificateVariables...) {
		t.Setenv(name, "")
		t.Setenv(strings.ToLower(name), "")
	}
	server := httptest.NewUnstartedServer(answers)
	server.EnableHTTP2, server.Config.ErrorLog = true, silent
	server.StartTLS()
	t.Cleanup(server.Close)
	file := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	return server, file
}

func TestEachCertificateVariableIsHonoured(t *testing.T) {
	server, file := privateProvider(t)
	t.Setenv("CURL_CA_BUNDLE", file+".gone")
	_, report := lease(start(t, server.URL)).ask(question)
	if f := report.Failure; f == nil || f.Cause != codex.Permanent || !strings.Contains(f.Message, "CURL_CA_BUNDLE leads to no PEM certificate") {
		t.Fatalf("an untrusted certificate: %+v", f)
	}
	for _, name := range codex.CertificateVariables {
		t.Run(name, func(t *testing.T) {
			t.Setenv(name, file)
			if name == "SSL_CERT_DIR" {
				t.Setenv(name, filepath.Dir(file))
			}
			if reply, _ := lease(start(t, server.URL)).ask(question); reply != relayed {
				t.Errorf("got %q", reply)
			}
		})
	}
}

func TestEachProxyVariableIsHonoured(t *testing.T) {
	server, file := privateProvider(t)
	t.Setenv("CODEX_CA_CERTIFICATE", file)
	// Whichever host it is asked for, this proxy leads to our own server.
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect {
			answers(w, r)
			return
		}
		if r.Header.Get("Authorization") != "" || r.Header.Get("Proxy-Authorization") == "" {
			t.Errorf("the proxy was sent %v", r.Header)
		}
		far, err := net.Dial("tcp", server.Listener.Addr().String())
		if err != nil {
			t.Error(err)
			return
		}
		defer far.Close()
		near, _, _ := http.NewResponseController(w).Hijack()
		_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(near, far) }()
		_, _ = io.Copy(far, near)
	}))
	t.Cleanup(proxy.Close)

	// The certificate is for this name, and the dialler below keeps it from being looked up.
	const host = "example.com"
	for name, scheme := range map[string]string{"HTTPS_PROXY": "https", "https_proxy": "https", "ALL_PROXY": "https", "HTTP_PROXY": "http", "all_proxy": "http"} {
		t.Run(name, func(t *testing.T) {
			t.Setenv(name, strings.Replace(proxy.URL, "//", "//user:word@", 1))
			for noProxy, want := range map[string]string{"": relayed, "other," + host: "no connection could be made"} {
				t.Setenv("NO_PROXY", noProxy)
				r := start(t, scheme+"://"+host)
				r.network.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
					if address != proxy.Listener.Addr().String() {
						return nil, errors.New("not the proxy")
					}
					return new(net.Dialer).DialContext(ctx, network, address)
				}
				if reply, _ := lease(r).ask(question); !strings.Contains(reply, want) {
					t.Errorf("with NO_PROXY=%s: got %q", noProxy, reply)
				}
			}
		})
	}
}
