// Package seal proves that something which others can write to, a comment or a cache, is as we left it.
package seal

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"

	"github.com/council-action/council-action/internal/secrets"
	"github.com/council-action/council-action/internal/text"
)

// Key seals with the model's key, which a comment's editor and a pull request's other jobs do not have. The zero Key seals nothing.
type Key struct{ secret []byte }

// NewKey returns the zero Key for a model key that is too short to be a secret.
func NewKey(modelKey string) Key {
	if len(secrets.Real(modelKey)) == 0 {
		return Key{}
	}
	return Key{[]byte(modelKey)}
}

// Public returns a key that anyone has. Its seals show damage, and prove nothing.
func Public() Key { return Key{[]byte("public")} }

// For returns a key whose seals are good only for what owner names.
func (k Key) For(owner ...string) Key {
	if !k.Exists() {
		return Key{}
	}
	return Key{k.sum(append([]string{"owner"}, owner...))}
}

// Exists reports whether k can seal.
func (k Key) Exists() bool { return k.secret != nil }

// Seal returns the seal of content in base64url, or "" for the zero Key.
func (k Key) Seal(content ...string) string {
	if !k.Exists() {
		return ""
	}
	return base64.RawURLEncoding.EncodeToString(k.sum(append([]string{"content"}, content...)))
}

// Sealed reports whether seal is k's seal of content.
func (k Key) Sealed(seal string, content ...string) bool {
	return k.Exists() && hmac.Equal([]byte(seal), []byte(k.Seal(content...)))
}

func (k Key) sum(parts []string) []byte {
	mac := hmac.New(sha256.New, k.secret)
	mac.Write([]byte("council-action " + text.Digest(parts...)))
	return mac.Sum(nil)
}
