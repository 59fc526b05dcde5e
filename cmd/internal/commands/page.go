package main

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
)

const opening = `# Commands

<!-- make generate writes this page from the help in pkg/cli, and from cmd/internal/commands/shared.md. -->

| Command | Purpose |
| --- | --- |
`

// inCommon says what all the commands work on, and what they give back.
//
//go:embed shared.md
var inCommon string

// sharedBy is how many commands must have the very same flag for it to be described once.
const sharedBy = 5

// plain keeps a help text from being read as markdown.
var plain = strings.NewReplacer(`\`, `\\`, "|", `\|`, "<", `\<`, "*", `\*`, "_", `\_`, "[", `\[`, "`", "\\`", "~", `\~`).Replace

func page(commands []command) string {
	var b strings.Builder
	b.WriteString(opening)
	for _, c := range commands {
		fmt.Fprintf(&b, "| [%s](#%[1]s) | %s |\n", c.name, plain(c.summary))
	}
	shared := sharedFlags(commands)
	b.WriteString("\n" + inCommon + "\n## Shared flags\n")
	writeFlags(&b, shared)
	for _, c := range commands {
		writeCommand(&b, c, shared)
	}
	return b.String()
}

func sharedFlags(commands []command) (shared []flag) {
	uses := map[flag]int{}
	for _, c := range commands {
		for _, f := range c.flags {
			uses[f]++
			if uses[f] == sharedBy {
				shared = append(shared, f)
			}
		}
	}
	slices.SortStableFunc(shared, func(a, b flag) int { return strings.Compare(a.name, b.name) })
	return shared
}

func writeCommand(b *strings.Builder, c command, shared []flag) {
	fmt.Fprintf(b, "\n## %s\n\n`%s`\n\n%s\n", c.name, strings.Join(c.usage, "`, `"), plain(c.description))
	if len(c.examples) > 0 {
		fmt.Fprintf(b, "\n```sh elsewhere\n%s\n```\n", strings.Join(c.examples, "\n"))
	}
	var own []flag
	var names []string
	for _, f := range c.flags {
		if slices.Contains(shared, f) {
			names = append(names, "`"+f.name+"`")
		} else {
			own = append(own, f)
		}
	}
	writeFlags(b, own)
	if len(names) > 0 {
		fmt.Fprintf(b, "\n[Shared flags](#shared-flags): %s.\n", strings.Join(names, ", "))
	}
}

func writeFlags(b *strings.Builder, flags []flag) {
	if len(flags) > 0 {
		b.WriteString("\n| Flag | Meaning |\n| --- | --- |\n")
	}
	for _, f := range flags {
		spelling := "`" + f.name + strings.ReplaceAll(f.value, "|", `\|`) + "`"
		if f.short != "" {
			spelling = "`" + f.short + "`, " + spelling
		}
		fmt.Fprintf(b, "| %s | %s |\n", spelling, plain(f.meaning))
	}
}
