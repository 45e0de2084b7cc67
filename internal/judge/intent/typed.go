package intent

import "iter"

// TypedLines yields, word for word, the lines of a prompt that are no code block,
// quotation or pasted output.
func TypedLines(prompt string) iter.Seq[string] { return typedLines(prompt) }
