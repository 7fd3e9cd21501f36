package text

import (
	"slices"
	"testing"
)

func TestLines(t *testing.T) {
	for s, want := range map[string][]string{
		"": nil, "\n": {""}, "a": {"a"}, "a\n": {"a"}, "a\r\n\r\nb": {"a", "", "b"}, "a\rb \n": {"a\rb "},
	} {
		if got := Lines(s); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", s, got, want)
		}
	}
}

func TestClip(t *testing.T) {
	for s, want := range map[string]string{"": "", "abcd": "abcd", "abcde": "abcd…", "abcé": "abc…", "abéé": "abé…"} {
		if got := Clip(s, 4); got != want {
			t.Errorf("%q: got %q, want %q", s, got, want)
		}
	}
}

func TestQuoteName(t *testing.T) {
	for path, want := range map[string]string{
		"a dir/é 語.ts": "a dir/é 語.ts", "a\nb": `"a\nb"`, "caf\xe9": `"caf\xe9"`, `a"b`: `"a\"b"`, "a\u202eb": `"a\u202eb"`,
	} {
		if got := QuoteName(path); got != want {
			t.Errorf("%q: got %s, want %s", path, got, want)
		}
	}
}

func TestJSONDigest(t *testing.T) {
	const canonical = "sha256:43258cff783fe7036d8a43033f830adfc60ec037382473548ac742b888292777" // of {"a":1,"b":2}
	for raw, want := range map[string]string{`{"a":1,"b":2}`: canonical, `{ "b": 2.0, "\u0061": 1 }`: canonical, `{"a":`: "", "": ""} {
		if got := JSONDigest([]byte(raw)); got != want {
			t.Errorf("%s: got %q, want %q", raw, got, want)
		}
	}
}

func TestDigest(t *testing.T) {
	for want, parts := range map[string][]string{
		"430fb1b4ac43316eca81fab27a1930ab8eff8fef6a1dc7903dce44bbc2790dc5": {"ab", "c"},
		"5310a58788781ab25d5ad7c3f85035824b4eb7bdfa394e0ac2186271472b5492": {"a", "bc"},
		"f48aa107ce279182a70c763fad46fd34c1678a6f48ab90aba1b4d4a95abc0f87": {"é", ""},
	} {
		if got := Digest(parts...); got != want {
			t.Errorf("%q: got %s, want %s", parts, got, want)
		}
	}
}

func TestList(t *testing.T) {
	for want, items := range map[string][]string{"": nil, "a": {"a"}, "a, b": {"a", "b"}, "a, b and 2 more": {"a", "b", "c", "d"}} {
		if got := List(items, 2); got != want {
			t.Errorf("%q: got %q, want %q", items, got, want)
		}
	}
}
