package delegate_test

import (
	"context"
	"fmt"
	"log"
	"testing/fstest"

	"github.com/council-action/council-action/delegate"
)

// A delegation that fails is a response like any other. This one is refused
// before Codex starts. Without its Sandbox, it would go to the model.
func Example() {
	ctx := context.Background()
	runner, err := delegate.NewRunner(ctx, delegate.Config{BaseURL: "http://127.0.0.1:11434/v1"})
	if err != nil {
		log.Fatal(err)
	}
	defer runner.Close()

	code := fstest.MapFS{"login.ts": {Data: []byte("export const open = true;\n")}}
	response := runner.Session(delegate.Files(code), "", "").Run(ctx, delegate.Task{Request: delegate.Request{
		Persona: "security-reviewer", Target: "login.ts", Question: "Can this be bypassed?", Sandbox: "workspace-write",
	}}).Response

	fmt.Println(response.Status, response.Failures[0].Class)
	// Output: failed codex_sandbox_violation
}
