package hook

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/council-action/council-action/internal/codex/answer"
	"github.com/council-action/council-action/internal/codex/shell"
	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

// maxHandBack stays under the size at which Codex cuts a hook's reason and spills the rest to disk.
const maxHandBack = 9000

// Handler answers the hooks of one Codex run, and remembers what they showed.
type Handler struct {
	Delegation string
	Shape      answer.Shape
	// Dir is the folder that the model can read.
	Dir   string
	Mask  func(string) string
	Holds func(target, quote string) bool
	// Commentary reports whether the model's last message was marked as commentary.
	Commentary func() bool
	// Relayed says that the relay masks what the tools return. It does so better: a hook
	// sees no running command, and its refusal ends a script and is cut short.
	Relayed bool
	// Meet is told of each command and its folder before it runs, unless Relayed, so that Mask can know what the command may print.
	Meet func(call string)

	mu       sync.Mutex
	seen     Observed
	sentBack int
	running  map[string]bool
}

// Observed is what the hooks showed of a run.
type Observed struct {
	Model string
	// Answer is the last Stop hook's message, masked. Done says that this hook let the run end.
	Answer string
	Done   bool
	// Findings has a list for each answer, in order, with the last one's at the end.
	Findings [][]Finding
	// Unreviewed is what any answer says was not reviewed. Commentary does not count.
	Unreviewed []answer.Unreviewed
	// Denied holds the commands that were refused, masked.
	Denied map[shell.Attempt][]string
	// Commands were allowed, and Outputs are what they printed.
	Commands, Outputs []string
	// Unfinished says that a command has no after-tool record, so its output is unknown.
	Unfinished bool
	Records    []json.RawMessage
}

// Finding is a finding of one answer.
type Finding struct {
	scorecard.Finding
	// Verified says that its quote was found.
	Verified bool
}

// Observed returns what was seen so far.
func (h *Handler) Observed() Observed {
	h.mu.Lock()
	defer h.mu.Unlock()
	t := h.seen
	t.Unfinished = len(h.running) > 0
	return t
}

// payload is what Codex sends a hook.
type payload struct {
	Hook      string `json:"hook_event_name"`
	Model     string `json:"model"`
	Dir       string `json:"cwd"`
	Tool      string `json:"tool_name"`
	ToolUseID string `json:"tool_use_id"`
	ToolInput struct {
		Command string `json:"command"`
	} `json:"tool_input"`
	ToolResponse json.RawMessage `json:"tool_response"`
	Message      string          `json:"last_assistant_message"`
}

// reply is what Codex reads from a hook. The zero reply is sent as silence, which allows.
type reply struct {
	Decision string    `json:"decision,omitempty"`
	Reason   string    `json:"reason,omitempty"`
	Tool     toolReply `json:"hookSpecificOutput,omitzero"`
}

type toolReply struct {
	Hook     string `json:"hookEventName"`
	Decision string `json:"permissionDecision"`
	Reason   string `json:"permissionDecisionReason,omitempty"`
	Input    struct {
		Command string `json:"command"`
	} `json:"updatedInput,omitzero"`
}

func (h *Handler) handle(p payload) reply {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.seen.Model = p.Model
	switch p.Hook {
	case PreToolUse:
		return h.before(p)
	case PostToolUse:
		return h.after(p)
	case Stop:
		return h.stop(p)
	default:
		return reply{}
	}
}

func (h *Handler) decide(in input) verdict {
	v := rulesOf[recordVersion].decide(in)
	h.seen.Records = append(h.seen.Records, newRecord(h.Delegation, in, v))
	return v
}

func (h *Handler) before(p payload) reply {
	in := input{Hook: p.Hook, Tool: p.Tool, Command: h.Mask(p.ToolInput.Command)}
	if in.Command == p.ToolInput.Command { // a masked command, rewritten, would no longer be the model's
		in.HugeFiles = h.hugeFiles(p.Dir, in.Command)
	}
	v := h.decide(in)
	if v.Action == deny {
		if h.seen.Denied == nil {
			h.seen.Denied = map[shell.Attempt][]string{}
		}
		h.seen.Denied[v.Attempt] = append(h.seen.Denied[v.Attempt], in.Command)
		return reply{Tool: toolReply{Hook: p.Hook, Decision: "deny", Reason: v.Reason}}
	}
	if h.running == nil {
		h.running = map[string]bool{}
	}
	h.running[p.ToolUseID] = true
	if !h.Relayed {
		h.Meet(shell.Quote(p.Dir) + " " + p.ToolInput.Command)
	}
	h.seen.Commands = append(h.seen.Commands, in.Command)
	var r reply
	if v.Action == rewrite {
		r.Tool = toolReply{Hook: p.Hook, Decision: "allow"}
		r.Tool.Input.Command = v.Command
	}
	return r
}

func (h *Handler) hugeFiles(dir, command string) (huge []string) {
	for _, read := range shell.Reads(command) {
		for _, file := range read.Files {
			path := filepath.Clean(file)
			if !filepath.IsAbs(path) {
				path = filepath.Join(dir, path)
			}
			// We run outside the sandbox, so we must tell the model nothing about files beyond its folder.
			if !strings.HasPrefix(path, h.Dir+string(filepath.Separator)) {
				continue
			}
			if info, err := os.Stat(path); err == nil && info.Size() > hugeFile {
				huge = append(huge, file)
			}
		}
	}
	return huge
}

func (h *Handler) after(p payload) reply {
	var output string
	if json.Unmarshal(p.ToolResponse, &output) != nil {
		output = string(p.ToolResponse) // a tool other than the shell
	}
	delete(h.running, p.ToolUseID)
	masked := h.Mask(output)
	h.seen.Outputs = append(h.seen.Outputs, masked)
	in := input{Hook: p.Hook, Tool: p.Tool, Command: h.Mask(p.ToolInput.Command), Credentials: masked != output && !h.Relayed}
	if h.decide(in).Action == mask {
		return reply{Decision: "block", Reason: "The command ran. Its output, with credentials masked:\n" + text.Clip(masked, maxHandBack)}
	}
	return reply{}
}

func (h *Handler) stop(p payload) reply {
	in := input{Hook: p.Hook, Shape: h.Shape, SentBack: h.sentBack, Commentary: h.Commentary()}
	in.Answer = answer.Mask(p.Message, func(s string) string {
		return h.Mask(strings.TrimPrefix(s, h.Dir+"/")) // a target may carry our folder's whole path
	})
	a := h.Shape.Read(in.Answer)
	findings := make([]Finding, len(a.Findings))
	for i, f := range a.Findings {
		findings[i] = Finding{f, h.Holds(f.Target, f.Evidence)}
		if !findings[i].Verified {
			in.Misquotes = append(in.Misquotes, text.Clip(f.Target, 300))
		}
	}
	h.seen.Findings = append(h.seen.Findings, findings)
	if !in.Commentary {
		h.seen.Unreviewed = append(h.seen.Unreviewed, a.Unreviewed...)
	}
	if o := a.Opinion; o != nil && (!o.Upheld || o.Evidence != "") && !h.Holds(o.Target, o.Evidence) {
		in.Misquotes = append(in.Misquotes, text.Clip(o.Target, 300))
	}
	v := h.decide(in)
	h.seen.Answer, h.seen.Done = in.Answer, v.Action == allow
	if v.Action == sendBack {
		h.sentBack++
		return reply{Decision: "block", Reason: v.Reason}
	}
	return reply{}
}
