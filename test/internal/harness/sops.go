package harness

import (
	"path/filepath"
	"strings"

	"hopwise.dev/hopwise/test/programs"
)

// AgeKey returns a new key's file, which is outside the repository, and its recipient.
func (w *World) AgeKey() (file, recipient string) {
	w.T.Helper()
	w.Needs("age-keygen")
	file = filepath.Join(w.T.TempDir(), "key")
	w.Exec("age-keygen", "-o", file).Want(0)
	return file, strings.TrimSpace(w.Exec("age-keygen", "-y", file).Want(0).Out)
}

// WriteEncrypted puts a file in the repository, as the real sops encrypts it with these flags.
func (w *World) WriteEncrypted(path, content, recipient string, flags ...string) {
	w.T.Helper()
	w.Needs("sops")
	w.Write(path, content)
	w.Exec("sops", append(flags, "--encrypt", "--in-place", "--age", recipient, path)...).Want(0)
}

// Needs fails the test if a program is not installed.
func (w *World) Needs(program string) {
	w.T.Helper()
	programs.Need(w.T, program)
}
