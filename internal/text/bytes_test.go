package text

import (
	"slices"
	"testing"
)

func TestStrayBytesAreReplacedOrEscaped(t *testing.T) {
	for _, c := range []struct{ name, data, replaced, escaped string }{
		{"nothing", "", "", ""},
		{"UTF-8", "café 語", "café 語", "café 語"},
		{"a byte order mark", "\ufeffa", "a", "a"},
		{"UTF-16", "\xff\xfea\x00\xe9\x00", "aé", "aé"},
		{"big-endian UTF-16", "\xfe\xff\x00a", "a", "a"},
		{"Latin-1", "caf\xe9\n", "caf\ufffd\n", `caf\xe9` + "\n"},
		{"Latin-1 after a mark", "\ufeff\xe9", "\ufffd", `\xe9`},
		{"a character cut short", "\xe8\xaa!", "\ufffd!", `\xe8\xaa!`},
		{"a real U+FFFD", "\ufffd\xff", "\ufffd\ufffd", "\ufffd" + `\xff`},
	} {
		if got := Decode([]byte(c.data)); got != c.replaced {
			t.Errorf("%s decodes to %q, want %q", c.name, got, c.replaced)
		}
		if got := Escape(Raw([]byte(c.data))); got != c.escaped {
			t.Errorf("%s escapes to %q, want %q", c.name, got, c.escaped)
		}
	}
}

func TestEscapesAreOfBytesBeyondASCII(t *testing.T) {
	if got := Escapes(`\x41\xe9 \x7f \xFC \xe`); !slices.Equal(got, []string{`\xe9`, `\xFC`}) {
		t.Errorf("got %q", got)
	}
}

func TestRespell(t *testing.T) {
	got := Respell(":p.\ufffdss@", Escape("a:p.\xe4ss@b a:p.\xe8\xaass@b a:pq\xe4ss@b a:p.ss@b"))
	if want := []string{`:p.\xe4ss@`, `:p.\xe8\xaass@`}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
