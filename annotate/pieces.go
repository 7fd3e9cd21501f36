package annotate

// Prose writes any text for the middle of a line of Markdown, a table's cell excepted.
func Prose(text string) string { return prose(text, terminalText) }

// Code writes any text as a code span.
func Code(text string) string { return code(text) }

// Paragraph wraps any text for a terminal, with indent before each line.
func Paragraph(indent, text string) string {
	var t terminal
	t.wrap(indent, text)
	return t.String()
}
