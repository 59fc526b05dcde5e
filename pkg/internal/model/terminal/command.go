package terminal

import (
	"regexp"
	"strings"
)

// Command is a program and its arguments, for a person to run.
type Command []string

var plainWord = regexp.MustCompile(`^[\pL\pN_@%+=:,./-]+$`)

// String quotes the command for a POSIX shell, so that pasting it runs nothing else.
func (c Command) String() string {
	words := make([]string, len(c))
	for i, word := range c {
		words[i] = word
		if !plainWord.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(Line(word), "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

// WithFlag returns the command with one more flag, unless the flag's value is empty.
func (c Command) WithFlag(flag, value string) Command {
	if value == "" {
		return c
	}
	return append(c[:len(c):len(c)], flag, value)
}
