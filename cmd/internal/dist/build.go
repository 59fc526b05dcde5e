package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

type platform struct{ os, arch string }

func (p platform) String() string { return p.os + "/" + p.arch }

func (p platform) program() string {
	if p.os == "windows" {
		return "hopwise.exe"
	}
	return "hopwise"
}

// parsePlatforms checks the whole list first, as each build takes minutes.
func parsePlatforms(ctx context.Context, list string) ([]platform, error) {
	known, err := exec.CommandContext(ctx, "go", "tool", "dist", "list").Output()
	if err != nil {
		return nil, fmt.Errorf("asking Go for its platforms: %w", err)
	}
	var platforms []platform
	for _, name := range slices.Compact(slices.Sorted(strings.FieldsSeq(strings.ReplaceAll(list, ",", " ")))) {
		if !slices.Contains(strings.Fields(string(known)), name) {
			return nil, fmt.Errorf("%q is not a platform\n  write OS/ARCH, as go tool dist list does", name)
		}
		system, arch, _ := strings.Cut(name, "/")
		platforms = append(platforms, platform{system, arch})
	}
	if len(platforms) == 0 {
		return nil, errors.New("no platform is named\n  give one, such as linux/amd64")
	}
	return platforms, nil
}

// readVersion reads the source, since no program that is built may run on this machine.
func readVersion() (string, error) {
	const file = "pkg/cli/version.go"
	text, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	match := regexp.MustCompile(`(?m)^const ownVersion = "(.+)"`).FindSubmatch(text)
	if match == nil {
		return "", fmt.Errorf("%s has no constant ownVersion", file)
	}
	return string(match[1]), nil
}

type builder struct {
	out, version string
	platforms    []platform
	trimpath     bool
}

// build keeps the program under out, so that the archives and the image share one link.
func (b builder) build(ctx context.Context, p platform) ([]byte, error) {
	fmt.Fprintln(os.Stderr, "building", p)
	program := filepath.Join(b.out, "build", p.os+"-"+p.arch, p.program())
	cmd := exec.CommandContext(ctx, "go", "build", "-trimpath="+strconv.FormatBool(b.trimpath), "-buildvcs=false",
		"-ldflags=-s -w", "-o", program, "./cmd/hopwise")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+p.os, "GOARCH="+p.arch)
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return nil, fmt.Errorf("building %s: %w", p, err)
	}
	return os.ReadFile(program)
}
