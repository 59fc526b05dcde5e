package gitssh

import "testing"

func TestAddresses(t *testing.T) {
	for text, want := range map[string]Address{
		"git@git.example:team/fleet.git":           {"git", "git.example", "", "team/fleet.git"},
		"work:/srv/fleet":                          {"", "work", "", "/srv/fleet"},
		"git@[::1]:fleet":                          {"git", "::1", "", "fleet"},
		"ssh://me@git.example:2222/My%20Team/repo": {"me", "git.example", "2222", "/My Team/repo"},
		"ssh://git.example/~me/fleet":              {"", "git.example", "", "~me/fleet"},
	} {
		if got, err := Parse(text); !Is(text) || err != nil || got != want {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
	for _, text := range []string{`C:\fleet`, "C:/fleet", "./a:b", "fleet", "https://git.example/fleet", "me:password@git.example/fleet"} {
		if Is(text) {
			t.Errorf("%s passed for SSH", text)
		}
	}
	got := (Address{path: "it's; ls!"}).command("git-upload-pack")
	want := `git-upload-pack 'it'\''s; ls'\!''`
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
