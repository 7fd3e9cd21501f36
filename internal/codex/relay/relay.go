// Package relay owns the traffic between Codex and the provider. It serves on
// loopback, holds the real key, repeats a request on the provider's bad days,
// masks the credentials in tool results, and counts each request's tokens.
package relay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// Config says where the provider is.
type Config struct {
	// BaseURL is a Responses API. Its query is sent with each request.
	BaseURL string
	// Key may be empty.
	Key string
	// KeyHeader is the header that carries the bare key. If empty, the key is the bearer token in Authorization.
	KeyHeader string
	// Requester says whose work this is. It is asked at most once, and only if the provider is OpenAI.
	Requester func() (repository, author string)
	// Mask hides our credentials in what the provider says.
	Mask func(string) string
}

// Relay forwards the requests of those who hold a Lease to one endpoint.
type Relay struct {
	cfg              Config
	endpoint         *url.URL
	safetyIdentifier func() string
	address          string
	server           *http.Server
	network          *network
	backOff          backOff
	// connected says that the provider has accepted a connection before.
	connected atomic.Bool

	mu     sync.Mutex
	leases map[string]*Lease
}

// Start listens on a free loopback port. The caller must Close the Relay.
func Start(cfg Config) (*Relay, error) {
	endpoint, err := url.Parse(cfg.BaseURL)
	if err != nil || endpoint.Host == "" {
		return nil, errors.New("the base URL is not a valid URL") // the parser's error would repeat a key in its query
	}
	if err := CheckKeyHeader(cfg.KeyHeader); err != nil {
		return nil, fmt.Errorf("the key's header: %w", err)
	}
	endpoint = endpoint.JoinPath("/")
	if strings.HasSuffix(endpoint.Path, "/responses/") {
		endpoint = endpoint.JoinPath("..")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	r := &Relay{
		cfg: cfg, endpoint: endpoint.JoinPath("responses"), safetyIdentifier: safetyIdentifier(endpoint, cfg.Requester), address: listener.Addr().String(),
		network: newNetwork(), backOff: backOff{pace: usualPace}, leases: map[string]*Lease{},
	}
	r.server = &http.Server{Handler: http.HandlerFunc(r.serve), ReadHeaderTimeout: time.Minute, ErrorLog: silent}
	go func() { _ = r.server.Serve(listener) }() // it ends with Close
	return r, nil
}

// silent drops the reports of clients that left, which is how every stopped Codex ends.
var silent = log.New(io.Discard, "", 0)

// URL is the base URL to give Codex.
func (r *Relay) URL() string { return "http://" + r.address }

// Close stops serving.
func (r *Relay) Close() {
	_ = r.server.Close()
	r.network.CloseIdleConnections()
}

func (r *Relay) serve(w http.ResponseWriter, req *http.Request) {
	lease := r.enter(strings.TrimPrefix(req.Header.Get("Authorization"), "Bearer "))
	if lease == nil {
		http.Error(w, "The relay wants the token of a running delegation.", http.StatusUnauthorized)
		return
	}
	defer lease.serving.Done()
	if req.Method != http.MethodPost || req.URL.Path != "/responses" {
		http.Error(w, "The relay serves only POST /responses.", http.StatusNotFound)
		return
	}
	ctx, cancel := context.WithCancel(req.Context())
	defer cancel()
	defer context.AfterFunc(lease.ctx, func() {
		cancel()
		// A client that neither sends nor reads must not keep the lease from closing.
		control := http.NewResponseController(w)
		_, _ = control.SetReadDeadline(time.Now()), control.SetWriteDeadline(time.Now())
	})()
	proxy := httputil.ReverseProxy{Rewrite: r.rewrite, Transport: lease, ErrorLog: silent}
	proxy.ServeHTTP(w, req.WithContext(ctx))
}

// rewrite points a request at the endpoint.
func (r *Relay) rewrite(p *httputil.ProxyRequest) {
	endpoint := *r.endpoint
	p.Out.URL, p.Out.Host = &endpoint, ""
	p.Out.Header.Del("Accept-Encoding") // so that the transport asks for one that it can decode
	r.authorize(p.Out)
}

// enter returns the open lease that has token, if any, and keeps it from closing until its request is served.
func (r *Relay) enter(token string) *Lease {
	r.mu.Lock()
	defer r.mu.Unlock()
	lease := r.leases[token]
	if lease != nil {
		lease.serving.Add(1)
	}
	return lease
}
