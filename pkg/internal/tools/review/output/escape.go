package output

import (
	"html"
	"regexp"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/model/terminal"
)

// maxText keeps one long text from taking the room of all the others.
const maxText = 3000

var (
	// markup has what is markdown or HTML anywhere in a line, what a forge turns into a
	// link, and what starts a block or a GitLab command.
	markup = regexp.MustCompile("[\\\\`*_\\[\\]<>&|~$]|:[^ ]|(?i:www)\\.|^[-+=/]|^\\d+[.)](?: |$)")
	// A forge finds mentions and references after it has read the markdown, so only a zero-width space stops them.
	references  = strings.NewReplacer("@", "@&#8203;", "#", "\\#&#8203;", "!", "\\!&#8203;")
	punctuation = regexp.MustCompile(`[[:punct:]]`)
	backticks   = regexp.MustCompile("`+")
)

func clip(text string) string {
	if len(text) <= maxText {
		return text
	}
	return strings.ToValidUTF8(text[:maxText], "") + " … (cut)"
}

// Prose returns text as one line of markdown that shows it as it is, with <br> for each line end.
func Prose(text string) string {
	var lines []string
	for line := range strings.Lines(strings.TrimSpace(clip(text))) {
		line = markup.ReplaceAllStringFunc(terminal.Line(line), func(match string) string {
			return punctuation.ReplaceAllStringFunc(match, func(mark string) string {
				if strings.Contains("@#!", mark) {
					return mark
				}
				return `\` + mark
			})
		})
		lines = append(lines, references.Replace(line))
	}
	return strings.Join(lines, "<br>")
}

// Code returns text as an HTML code element. It is for use in a block of HTML, in which markdown is not read.
func Code(text string) string { return "<code>" + html.EscapeString(terminal.Line(text)) + "</code>" }

// fenced returns text as a code block, with a fence that is longer than any run of backticks in the text.
func fenced(language, text string) string {
	fence := "```"
	for _, run := range backticks.FindAllString(text, -1) {
		if len(run) >= len(fence) {
			fence = run + "`"
		}
	}
	return fence + language + "\n" + terminal.Text(text) + fence + "\n"
}
