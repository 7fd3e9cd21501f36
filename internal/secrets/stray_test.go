package secrets

import "testing"

func TestACredentialRightAfterAnEscapedByteIsMasked(t *testing.T) {
	if got, want := Default().Mask(`caf\xe9`+"AKIA"+"QZ3RT5WX7LM2NP4K"), `caf\xe9`+Masked; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
