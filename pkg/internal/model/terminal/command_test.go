package terminal

import (
	"os/exec"
	"testing"
)

func TestShellReadsACommandAsItWasMeant(t *testing.T) {
	for _, word := range []string{"", "a/b=c", "a b", "a;true", "$HOME", "`id`", "it's", `"`, `\`, "*", "~", "#", "é", "{a,b}", "!"} {
		command := Command{"printf", "[%s]", word}.String()
		if got, err := exec.Command("sh", "-c", command).Output(); string(got) != "["+word+"]" || err != nil {
			t.Errorf("%s prints %q, %v", command, got, err)
		}
	}
}
