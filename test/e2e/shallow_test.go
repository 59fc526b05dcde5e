package e2e

import "testing"

// This is for apply alone, as an agent fetches the history that it needs.
func TestAnOldApprovalInAShallowCloneApprovesNothing(t *testing.T) {
	w := world(t)
	withTenants(w)
	w.Want("shop: {version: 1.0.0, values: {'n': 20}}")
	w.Commit()
	w.Apply(0)
	w.Want("shop: {version: 1.0.0, values: {'n': 20}, approved: [1.0.0/prune]}")
	w.Commit()
	w.Want("shop: {version: 1.0.0, values: {typo: 20}, approved: [1.0.0/prune]}")
	w.Commit()
	clone := t.TempDir()
	w.Exec("git", "clone", "--depth=1", "file://"+w.Dir, clone).Want(0)
	w.Dir = clone
	w.Mark()
	w.Apply(3, "20 of the product's 21", "git fetch --unshallow")
	w.WroteNothing()
}
