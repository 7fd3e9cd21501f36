package hook

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/council-action/council-action/internal/answer"
	"github.com/council-action/council-action/internal/shell"
	"github.com/council-action/council-action/internal/text"
)

// maxHandBack stays under the size at which Codex cuts a hook's reason and spills the rest to disk.
const maxHandBack = 9000

// Witness answers the hooks of one Codex run, and remembers what they showed.
type Witness struct {
	Delegation string
	Shape      answer.Shape
	// Dir is the folder that the model can read.
	Dir   string
	Mask  func(string) string
	Holds func(target, quote string) bool

	mu       sync.Mutex
	seen     Testimony
	sentBack int
	running  map[string]bool
}

// Testimony is what the hooks showed of a run.
type Testimony struct {
	Model string
	// Answer is the last Stop hook's message, masked. Done says that this hook let the run end.
	Answer string
	Done   bool
	// Denied holds the commands that were refused, masked.
	Denied map[shell.Attempt][]string
	// Commands were allowed, and Outputs are what they printed.
	Commands, Outputs []string
	// Unfinished says that a command has no after-tool record, so its output is unknown.
	Unfinished bool
	Records    []json.RawMessage
}

// Testimony returns what was seen so far.
func (w *Witness) Testimony() Testimony {
	w.mu.Lock()
	defer w.mu.Unlock()
	t := w.seen
	t.Unfinished = len(w.running) > 0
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

func (w *Witness) handle(p payload) reply {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.seen.Model = p.Model
	switch p.Hook {
	case PreToolUse:
		return w.before(p)
	case PostToolUse:
		return w.after(p)
	case Stop:
		return w.stop(p)
	default:
		return reply{}
	}
}

func (w *Witness) decide(in input) verdict {
	v := decide(in)
	w.seen.Records = append(w.seen.Records, newRecord(w.Delegation, in, v))
	return v
}

func (w *Witness) before(p payload) reply {
	in := input{Hook: p.Hook, Tool: p.Tool, Command: w.Mask(p.ToolInput.Command)}
	if in.Command == p.ToolInput.Command { // a masked command, rewritten, would no longer be the model's
		in.HugeFiles = w.hugeFiles(p.Dir, in.Command)
	}
	v := w.decide(in)
	if v.Action == deny {
		if w.seen.Denied == nil {
			w.seen.Denied = map[shell.Attempt][]string{}
		}
		w.seen.Denied[v.Attempt] = append(w.seen.Denied[v.Attempt], in.Command)
		return reply{Tool: toolReply{Hook: p.Hook, Decision: "deny", Reason: v.Reason}}
	}
	if w.running == nil {
		w.running = map[string]bool{}
	}
	w.running[p.ToolUseID] = true
	w.seen.Commands = append(w.seen.Commands, in.Command)
	var r reply
	if v.Action == rewrite {
		r.Tool = toolReply{Hook: p.Hook, Decision: "allow"}
		r.Tool.Input.Command = v.Command
	}
	return r
}

func (w *Witness) hugeFiles(dir, command string) (huge []string) {
	for _, read := range shell.Reads(command) {
		for _, file := range read.Files {
			path := filepath.Clean(file)
			if !filepath.IsAbs(path) {
				path = filepath.Join(dir, path)
			}
			// We run outside the sandbox, so we must tell the model nothing about files beyond its folder.
			if !strings.HasPrefix(path, w.Dir+string(filepath.Separator)) {
				continue
			}
			if info, err := os.Stat(path); err == nil && info.Size() > hugeFile {
				huge = append(huge, file)
			}
		}
	}
	return huge
}

func (w *Witness) after(p payload) reply {
	var output string
	if json.Unmarshal(p.ToolResponse, &output) != nil {
		output = string(p.ToolResponse) // a tool other than the shell
	}
	delete(w.running, p.ToolUseID)
	masked := w.Mask(output)
	w.seen.Outputs = append(w.seen.Outputs, masked)
	if w.decide(input{Hook: p.Hook, Tool: p.Tool, Command: w.Mask(p.ToolInput.Command), Credentials: masked != output}).Action == mask {
		return reply{Decision: "block", Reason: "The command ran. Its output, with credentials masked:\n" + text.Clip(masked, maxHandBack)}
	}
	return reply{}
}

func (w *Witness) stop(p payload) reply {
	in := input{Hook: p.Hook, Shape: w.Shape, SentBack: w.sentBack}
	in.Answer = answer.Mask(p.Message, func(s string) string {
		return w.Mask(strings.TrimPrefix(s, w.Dir+"/")) // a target may carry our folder's whole path
	})
	a := w.Shape.Read(in.Answer)
	for _, f := range a.Findings {
		if !w.Holds(f.Target, f.Evidence) {
			in.Misquotes = append(in.Misquotes, text.Clip(f.Target, 300))
		}
	}
	if o := a.Opinion; o != nil && (!o.Upheld || o.Evidence != "") && !w.Holds(o.Target, o.Evidence) {
		in.Misquotes = append(in.Misquotes, text.Clip(o.Target, 300))
	}
	v := w.decide(in)
	w.seen.Answer, w.seen.Done = in.Answer, v.Action == allow
	if v.Action == sendBack {
		w.sentBack++
		return reply{Decision: "block", Reason: v.Reason}
	}
	return reply{}
}
