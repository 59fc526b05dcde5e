package main

import (
	"fmt"
	"regexp"
	"strings"
)

type command struct {
	name, summary, description string
	usage, examples            []string
	flags                      []flag
}

type flag struct{ name, short, value, meaning string }

var flagLine = regexp.MustCompile(`^(?:(-\w), )?(--[\w-]+)( \S+|\[\S+)?  +(.*)$`)

// parseHelp reads cobra's help: a description, and then sections whose lines are indented.
func parseHelp(name, summary, help string) (command, error) {
	description, sections, found := strings.Cut(help, "\nUsage:\n")
	if !found {
		return command{}, fmt.Errorf("the help of %s has no usage", name)
	}
	c := command{name: name, summary: summary, description: strings.TrimSpace(description)}
	section := "Usage:"
	for line := range strings.SplitSeq(sections, "\n") {
		text, indented := strings.CutPrefix(line, "  ")
		switch {
		case line == "":
		case !indented:
			section = line
		case section == "Usage:":
			c.usage = append(c.usage, strings.TrimSuffix(text, " [flags]"))
		case section == "Examples:":
			c.examples = append(c.examples, text)
		case strings.HasSuffix(section, "Flags:"):
			m := flagLine.FindStringSubmatch(strings.TrimSpace(text))
			if m == nil {
				return c, fmt.Errorf("the help of %s has %q, which is not one flag on one line", name, line)
			}
			if m[2] != "--help" {
				c.flags = append(c.flags, flag{name: m[2], short: m[1], value: m[3], meaning: m[4]})
			}
		}
	}
	return c, nil
}
