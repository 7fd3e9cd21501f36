package filetype

import (
	"encoding/base64"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"
)

// ImageLeftOut stands in for the data of an image in a notebook.
const ImageLeftOut = "[image data left out]"

// shortestImage is in base64 characters. Less costs nothing to show, and could be a credential.
const shortestImage = 128

var (
	// imageKey names a picture in formats 4 and 3. It leaves out image/svg+xml, which is text and can hold a script.
	imageKey   = regexp.MustCompile(`^(?:image/[\w.-]+|png|jpeg)$`)
	imageURL   = regexp.MustCompile(`data:image/[\w.-]+;base64,([A-Za-z0-9+/]+=*)`)
	lineBreaks = strings.NewReplacer(`\n`, "", `\r`, "", `\/`, "/")
)

// WithoutImages leaves the image data out of a Jupyter notebook. Every line keeps its number,
// and everything else its spelling. What is not a notebook, or not JSON, comes back as it is.
func WithoutImages(name, content string) string {
	if !strings.EqualFold(path.Ext(name), ".ipynb") || !json.Valid([]byte(content)) {
		return content
	}
	tokens := json.NewDecoder(strings.NewReader(content))
	tokens.UseNumber()
	root := parseNode(content, tokens)
	cells := root.items("cells")
	for _, sheet := range root.items("worksheets") {
		cells = append(cells, sheet.items("cells")...)
	}
	var cuts []cut
	for _, cell := range cells {
		kinds := cell.members("cell_type")
		prose := len(kinds) == 1 && kinds[0].raw == "markdown"
		for _, member := range cell.children {
			if member.key == "outputs" || member.key == "attachments" || member.key == "source" && prose {
				cuts = member.images(cuts)
			}
		}
	}
	slices.SortFunc(cuts, func(a, b cut) int { return a.start - b.start })

	var b strings.Builder
	done := 0
	for _, c := range cuts {
		b.WriteString(content[done:c.start] + c.mark)
		done = c.end
	}
	return b.String() + content[done:]
}

// cut is a stretch of one line, and what takes its place.
type cut struct {
	start, end int
	mark       string
}

// node is a JSON value that knows its place in the text.
type node struct {
	key      string
	children []node
	// raw is a string as it is spelled between its quotes, from the offset start.
	raw   string
	start int
}

// parseNode reads the next value of valid JSON.
func parseNode(content string, tokens *json.Decoder) (n node) {
	from := int(tokens.InputOffset())
	token, _ := tokens.Token()
	switch token := token.(type) {
	case string:
		n.start = from + strings.IndexByte(content[from:], '"') + 1
		n.raw = content[n.start : tokens.InputOffset()-1]
	case json.Delim:
		for tokens.More() {
			var key string
			if token == '{' {
				key = parseNode(content, tokens).raw
			}
			// Numbers, of which a chart can have millions, are of no use here.
			if child := parseNode(content, tokens); child.raw != "" || child.children != nil || key == "cell_type" {
				child.key = key
				n.children = append(n.children, child)
			}
		}
		_, _ = tokens.Token()
	}
	return n
}

func (n node) members(key string) []node {
	return slices.DeleteFunc(slices.Clone(n.children), func(child node) bool { return child.key != key })
}

func (n node) items(key string) (items []node) {
	for _, list := range n.members(key) {
		items = append(items, list.children...)
	}
	return items
}

// images appends a cut for each picture at or below n.
func (n node) images(cuts []cut) []cut {
	if n.key != "" && imageKey.MatchString(n.key) {
		if whole := n.wholeImage(); whole != nil {
			return append(cuts, whole...)
		}
	}
	for _, m := range imageURL.FindAllStringSubmatchIndex(n.raw, -1) {
		if imageData(n.raw[m[2]:m[3]]) {
			cuts = append(cuts, cut{n.start + m[2], n.start + m[3], ImageLeftOut})
		}
	}
	for _, child := range n.children {
		cuts = child.images(cuts)
	}
	return cuts
}

// wholeImage returns the cuts of a string, or of a list of lines, if it holds nothing but image data.
func (n node) wholeImage() (cuts []cut) {
	var data strings.Builder
	for _, line := range append([]node{n}, n.children...) {
		if line.raw != "" {
			data.WriteString(line.raw)
			cuts = append(cuts, cut{start: line.start, end: line.start + len(line.raw)})
		}
	}
	if !imageData(lineBreaks.Replace(data.String())) {
		return nil
	}
	cuts[0].mark = ImageLeftOut
	return cuts
}

// imageData reports whether s is base64 of something other than text. Code, plain or encoded, stays in view.
func imageData(s string) bool {
	data, err := base64.StdEncoding.DecodeString(s)
	return err == nil && len(s) >= shortestImage && noText(string(data))
}
