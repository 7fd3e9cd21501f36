package delegate

import (
	"github.com/council-action/council-action/internal/codex/relay"
	"github.com/council-action/council-action/internal/secrets"
)

// ownKeys are the credentials with which we reach the provider.
type ownKeys struct {
	// inDiagnostics hides each of them in what Codex, the provider or the system says.
	// inCode spares one that is too short to be real: a local model's dummy key can be an ordinary word.
	inDiagnostics, inCode secrets.Masker
}

func newOwnKeys(keys []string) ownKeys {
	return ownKeys{inDiagnostics: secrets.NewMasker(keys...), inCode: secrets.NewMasker(secrets.Real(keys...)...)}
}

// maskCode hides every credential in text that may quote the files, such as a command or an answer.
func (s *Session) maskCode(text string) string {
	return s.workspace.Mask(s.runner.ownKeys.inCode.Mask(text))
}

// maskDiagnostic makes what Codex says fit for a public comment.
func (s *Session) maskDiagnostic(said string) string {
	return relay.HideAccounts(s.workspace.Mask(s.runner.ownKeys.inDiagnostics.Mask(said)))
}

// searchedWorkspace is a Workspace whose Mask is a search by Rules, after MaskDiff has hidden the values that it knows.
type searchedWorkspace interface {
	Rules() *secrets.Rules
	MaskDiff(text string) string
}

// maskingOf returns the rules by which tool results are searched, and what else workspace hides in them.
func maskingOf(workspace Workspace) (*secrets.Rules, func(string) string) {
	if searched, ok := workspace.(searchedWorkspace); ok {
		return searched.Rules(), searched.MaskDiff
	}
	return secrets.Default(), workspace.Mask
}

// conversationMask masks what the model reads and writes in one run of Codex.
type conversationMask struct {
	*secrets.Conversation
	session *Session
}

func (s *Session) newConversationMask() conversationMask {
	return conversationMask{secrets.NewConversation(s.copy.searched), s}
}

// result is for the relay.
func (m conversationMask) result(call string, outputs []secrets.Output) []string {
	_, maskKnown := maskingOf(m.session.workspace)
	masked := m.Mask(call, outputs)
	for i, text := range masked {
		masked[i] = maskKnown(m.session.runner.ownKeys.inCode.Mask(text))
	}
	return masked
}

// code is for the hooks. With a ChatGPT login the model may have seen a credential, which its answer must not publish.
func (m conversationMask) code(text string) string { return m.MaskMet(m.session.maskCode(text)) }
