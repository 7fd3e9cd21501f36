package seal

import "testing"

func TestASealIsGoodOnlyForItsKeyOwnerAndContent(t *testing.T) {
	const secret = "a key that is long enough"
	key := NewKey(secret).For("acme/shop#1")
	made := key.Seal("a", "bc")
	for name, c := range map[string]struct {
		key     Key
		content []string
		want    bool
	}{
		"the same":           {NewKey(secret).For("acme/shop#1"), []string{"a", "bc"}, true},
		"another key":        {NewKey(secret + "!").For("acme/shop#1"), []string{"a", "bc"}, false},
		"another owner":      {NewKey(secret).For("acme/shop#2"), []string{"a", "bc"}, false},
		"no owner":           {NewKey(secret), []string{"a", "bc"}, false},
		"other content":      {key, []string{"a", "bd"}, false},
		"cut somewhere else": {key, []string{"ab", "c"}, false},
	} {
		if got := c.key.Sealed(made, c.content...); got != c.want {
			t.Errorf("%s: sealed is %v", name, got)
		}
	}
}

func TestAKeyThatIsNoSecretSealsNothing(t *testing.T) {
	for _, modelKey := range []string{"", "ollama"} {
		if key := NewKey(modelKey).For("acme/shop#1"); key.Exists() || key.Seal("a") != "" || key.Sealed("", "a") {
			t.Errorf("%q seals", modelKey)
		}
	}
}
