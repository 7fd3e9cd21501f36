package blame

import (
	"slices"
	"strings"
)

// reach is how many words may stand between "regression" and an id.
const reach = 12

var (
	// listWords may stand between two ids that are blamed alike.
	listWords = set("and & + also commit commits")
	// linkWords may stand between a word of blame and the id.
	linkWords = set("commit commits change changes patch revision rev sha pr the a an this my our earlier previous recent in by from since with via of to at for after up back was is it")
	// directWords are the only ones that may follow "fixes" or "reverts": "fixed in X" praises X.
	directWords = set("commit commits change changes the for up of")

	articles     = set("a an the any")
	revertWords  = set("revert reverts reverting reverted")
	partWords    = set("partial partially partly part parts half most some bits portion mostly")
	fixWords     = set("fix fixes fixing fixup")
	regressWords = set("regression regressions regressed regressed-by")
	faultWords   = set("introduced introduced-by introduced-in caused caused-by broke broken broken-by breakage bisected bisects culprit fallout bug bugs mistake oversight typo typos")
	// harmWords make an accusation of "X introduced" and "X caused".
	harmWords = set("regression regressions bug bugs crash crashes leak race deadlock failure failures breakage typo")
	// thingWords are what is introduced with no fault, as in "the helper introduced in X".
	thingWords = set("since function functions helper helpers method class type api feature option flag command mechanism field variable parameter macro setting")
	testWords  = set("test tests")
	denials    = set("no not never nor without isn't wasn't doesn't didn't don't avoid avoids prevent prevents")
	// turnWords, after "regression", turn the sentence to a commit that is not at fault.
	turnWords = set("test tests testing suite fix fixed fixes resolved solved addressed reverted see cf like similar as cherry cherry-picked picked before until follow-up")
)

func set(words string) map[string]bool {
	all := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		all[word] = true
	}
	return all
}

func anyOf(words []string, among map[string]bool) bool {
	return slices.ContainsFunc(words, func(w string) bool { return among[w] })
}

// kindAfter says how the words before an id blame it. The nearest word of blame decides.
func kindAfter(words []string) Kind {
	direct, linked := true, true
	partial := false
	for i, word := range slices.Backward(words) {
		kind := none
		switch {
		case revertWords[word] && direct && (partial || anyOf(lastOf(words[:i], 2), partWords)):
			kind = Fix
		case revertWords[word] && direct:
			kind = Revert
		case fixWords[word] && direct, faultWords[word] && linked, regressWords[word]:
			kind = Fix
		case turnWords[word], len(words)-i > reach:
			return none
		}
		if kind != none {
			if harmless(words[:i], word) {
				return none
			}
			return kind
		}
		// An issue or a version, as in "introduced in #12 (X)".
		number := strings.ContainsAny(word[:1], "#0123456789")
		partial = partial || partWords[word]
		direct = direct && (directWords[word] || partWords[word] || word[0] == '#')
		linked = linked && (linkWords[word] || number || strings.HasSuffix(word, "ly"))
	}
	return none
}

func lastOf(words []string, count int) []string { return words[max(len(words)-count, 0):] }

// harmless reports whether the words before a word of blame take the blame out of it.
func harmless(before []string, word string) bool {
	for len(before) > 0 && articles[before[len(before)-1]] {
		before = before[:len(before)-1]
	}
	switch {
	case anyOf(lastOf(before, 1), denials):
		return true
	case anyOf(before, fixWords):
		return false
	case strings.Contains(" "+strings.Join(lastOf(before, 4), " ")+" ", " test for "): // such a commit mends nothing
		return true
	default:
		return word == "introduced" && anyOf(lastOf(before, 4), thingWords) && !anyOf(before, harmWords)
	}
}

// accuses reports whether the words after an id blame it, as in "X broke the build".
func accuses(words []string) bool {
	if len(words) > 0 && (words[0] == "which" || strings.HasSuffix(words[0], "ly")) {
		words = words[1:]
	}
	if len(words) == 0 {
		return false
	}
	object := words[1:min(len(words), 5)]
	switch words[0] {
	case "broke":
		return !anyOf(object, set("up out into apart"))
	case "regressed":
		return true
	case "introduced", "caused":
		return anyOf(object, harmWords) && !anyOf(object, denials) && !anyOf(object, testWords)
	}
	return false
}
