package docs

import (
	"fmt"
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
)

// command is a line for the shell, and what the page shows beneath it.
type command struct {
	line   string
	output []string
}

// commands returns none for a block that is not for a shell.
func (b block) commands() (all []command) {
	if !slices.Contains([]string{"console", "sh", "sh elsewhere", "given"}, b.kind) {
		return nil
	}
	for line := range strings.SplitSeq(strings.ReplaceAll(strings.TrimSpace(b.text), "\\\n", ""), "\n") {
		text, prompted := strings.CutPrefix(line, "$ ")
		if b.kind == "console" && !prompted && len(all) > 0 {
			all[len(all)-1].output = append(all[len(all)-1].output, line)
		} else {
			all = append(all, command{line: text})
		}
	}
	return all
}

var (
	invocation = regexp.MustCompile(`(?:^|[(|&;] ?)(hopwise|make|go) ([^#|&;<>)]*)`)
	flagName   = regexp.MustCompile(`(?:^| )(--?[a-z][a-z-]*)`)
)

// TestCommandsExist covers what TestPages cannot run: commands in running text, and those that need a reader's own servers.
func TestCommandsExist(t *testing.T) {
	t.Parallel()
	for _, p := range pages(t) {
		lines := p.spans
		for _, b := range p.blocks {
			for _, c := range b.commands() {
				lines = append(lines, c.line)
			}
		}
		for _, line := range lines {
			if err := checkLine(line); err != nil {
				t.Errorf("%s: %s: %v", p.path, line, err)
			}
		}
	}
}

func TestSlipsInCommandsAreFound(t *testing.T) {
	t.Parallel()
	for _, line := range []string{
		"hopwise aply", "hopwise apply --dry", "cd x && hopwise status --base HEAD", "hopwise pause shop -o json",
		"apply --dryrun", "--state-ns", "make tests", "go test ./test/manual",
	} {
		if checkLine(line) == nil {
			t.Errorf("%s passes", line)
		}
	}
}

func checkLine(line string) error {
	// Running text may leave out the program, or name a flag alone.
	if first, _, _ := strings.Cut(line, " "); slices.Contains(commandNames(), first) {
		line = "hopwise " + line
	} else if strings.HasPrefix(first, "--") {
		return checkFlags(line, commandNames())
	}
	for _, m := range invocation.FindAllStringSubmatch(line, -1) {
		check := map[string]func([]string) error{"hopwise": checkHopwise, "make": checkMake, "go": checkGo}[m[1]]
		if err := check(strings.Fields(m[2])); err != nil {
			return err
		}
	}
	return nil
}

func checkHopwise(args []string) error {
	if len(args) == 0 || !slices.Contains(commandNames(), args[0]) {
		return fmt.Errorf("the commands are %s", commandNames())
	}
	return checkFlags(strings.Join(args, " "), args[:1])
}

// checkFlags wants each flag of a line to belong to one of the commands.
func checkFlags(line string, commands []string) error {
	for _, m := range flagName.FindAllStringSubmatch(line, -1) {
		if !slices.ContainsFunc(commands, func(name string) bool { return slices.Contains(flagsOf()[name], m[1]) }) {
			return fmt.Errorf("%s is no flag of %s", m[1], commands)
		}
	}
	return nil
}

func checkMake(args []string) error {
	makefile, err := os.ReadFile(path.Join(root, "Makefile"))
	for _, arg := range args {
		if !strings.ContainsAny(arg, "='") && !strings.HasPrefix(arg, "-") && !strings.Contains(string(makefile), "\n"+arg+":") {
			return fmt.Errorf("the Makefile has no target %s", arg)
		}
	}
	return err
}

func checkGo(args []string) error {
	for _, arg := range args {
		if _, err := os.Stat(path.Join(root, strings.TrimSuffix(arg, "..."))); strings.HasPrefix(arg, "./") && err != nil {
			return err
		}
	}
	return nil
}

// commandNames asks the program as a shell's completion does. If that fails there are none, and every check fails.
var commandNames = sync.OnceValue(func() []string {
	out, _ := exec.Command("hopwise", "__completeNoDesc", "").Output()
	return regexp.MustCompile(`(?m)^[a-z-]+$`).FindAllString(string(out), -1)
})

// flagsOf has each command's flags, from the start of the lines of its help.
var flagsOf = sync.OnceValue(func() map[string][]string {
	flags := map[string][]string{}
	for _, name := range commandNames() {
		help, _ := exec.Command("hopwise", name, "--help").Output()
		for _, m := range regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[\w-]+)`).FindAllStringSubmatch(string(help), -1) {
			flags[name] = append(flags[name], m[1:]...)
		}
	}
	return flags
})
