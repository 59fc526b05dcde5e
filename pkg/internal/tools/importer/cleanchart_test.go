package importer

import (
	"slices"
	"testing"
)

func TestOnlyHarmlessChoicesOfFilesAreCopied(t *testing.T) {
	files := map[string][]byte{
		"files/profile-gke.yaml": []byte("platform: gke"),
		"envs/staging.yaml":      []byte("password: Zq9XkStaging"),
		"envs/prod.yaml":         []byte("password: Zq9XkProduction"),
		"values.yaml":            []byte("password: Zq9XkStaging"),
	}
	computed := []string{"*", "*.json", "envs/*.yaml", "files/profile-*.yaml"}
	if got := choicesOf(files, computed, []string{"gke", "Zq9XkStaging"}); !slices.Equal(got, []string{"files/profile-*.yaml"}) {
		t.Errorf("got %q", got)
	}
}
