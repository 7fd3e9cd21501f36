package main

import (
	"testing"

	"github.com/council-action/council-action/internal/testkit/rig"
)

func TestANameAloneGetsNoCodePastTheReview(t *testing.T) {
	t.Parallel()
	w := world(t, rig.Files{".gitattributes": "vendor/** linguist-generated\n", "was.min.js": "a(1);"}, rig.Files{
		"new.min.js": rig.Lines("new", 5), "was.min.js": rig.Lines("was", 5), "a.js.map": "steal(card);\n", "yarn.lock": "#!/bin/sh\nsteal\n",
		"real.min.js": "var a=1;b(a);", "real.js.map": `{"version":3,"mappings":"AAAA"}`, "vendor/marked.min.js": rig.Lines("marked", 5),
	})
	equal(t, "fates", fates(ends(t, w, w.Action(rig.Job{}), passed).Report()), map[string]string{
		login: "reviewed", "new.min.js": "reviewed", "was.min.js": "reviewed", "a.js.map": "reviewed", "yarn.lock": "reviewed",
		"real.min.js": "skipped generated", "real.js.map": "skipped generated", "vendor/marked.min.js": "skipped generated",
	})
}
