package rig

import (
	"encoding/base64"
	"math/rand/v2"
	"slices"
	"strings"
)

// Noise is size bytes that are the same for the same seed.
func Noise(seed string, size int) string {
	var key [32]byte
	copy(key[:], seed)
	data := make([]byte, size)
	_, _ = rand.NewChaCha8(key).Read(data) // it never fails
	return string(data)
}

// Letters is Noise in letters and digits.
func Letters(seed string, size int) string {
	return strings.NewReplacer("+", "", "/", "").Replace(Base64(Noise(seed, size+16)))[:size]
}

// Base64 encodes s.
func Base64(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }

// Wrap breaks s into lines of width bytes.
func Wrap(s string, width int) string {
	var b strings.Builder
	for line := range slices.Chunk([]byte(s), width) {
		b.WriteString(string(line) + "\n")
	}
	return b.String()
}

// Armour puts the first and last lines of a private key around body.
func Armour(body string) string {
	return "-----BEGIN " + "PRIVATE KEY-----\n" + body + "-----END " + "PRIVATE KEY-----\n"
}

// PrivateKey is shaped like one, and made of Noise.
func PrivateKey(seed string) string { return Armour(Wrap(Base64(Noise(seed, 610)), 64)) }
