package source

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/repo/source/gitssh"
)

var errNoGit = errors.New("not in a git repository, so there are no commits to read\n" +
	"  run git init and commit there, or name a repository that has commits")

// location is the repository that the options name.
type location struct {
	// name is for messages, and has no credentials.
	name string
	// prefix is the path of releases/ and clusters/ from the repository's top.
	prefix string
	// history is nil for a folder outside git.
	history history
	// folder is nil if commits are read.
	folder *folder
}

// hasLogin matches USER@HOST:PATH, and a URL with a password but no scheme.
var hasLogin = regexp.MustCompile(`^[^/]+@[^/]+:|^[^/]+:[^/]*@`)

func locate(options Options) (location, error) {
	subfolder := path.Clean(strings.TrimLeft(filepath.ToSlash(options.Path), "/"))
	if leaves(subfolder) {
		return location{}, fmt.Errorf("the path %s leaves the repository\n  give --path a folder inside it", options.Path)
	}
	scheme, _, isURL := strings.Cut(options.Repo, "://")
	scheme = strings.ToLower(scheme)
	switch {
	case gitssh.Is(options.Repo) && !isDir(options.Repo):
		return locateRemote(sshRemote, options, subfolder)
	case !isURL && !hasLogin.MatchString(options.Repo):
		return locateOnDisk(options, subfolder)
	case scheme == "file":
		address, err := url.Parse(options.Repo)
		if err != nil || !isLocalHost(address.Host) {
			return location{}, errors.New("the repository's file URL is malformed\n  write file:///ABSOLUTE/PATH, or just the path")
		}
		options.Repo = filepath.FromSlash(address.Path)
		options.Commits = true
		return locateOnDisk(options, subfolder)
	case scheme == "http" || scheme == "https":
		return locateRemote(httpRemote, options, subfolder)
	}
	return location{}, errors.New("the repository's URL is of a kind that Hopwise cannot read\n" +
		"  give a folder, USER@HOST:PATH, or an https://, http://, ssh:// or file:// URL")
}

func isLocalHost(host string) bool { return host == "" || host == "localhost" }

func locateRemote(open func(Options) (*remote, error), options Options, subfolder string) (location, error) {
	remote, err := open(options)
	if err != nil {
		return location{}, err
	}
	return location{name: remote.name, prefix: subfolder, history: remote}, nil
}

func locateOnDisk(options Options, subfolder string) (location, error) {
	dir, err := startFolder(options.Repo, subfolder)
	if err != nil {
		return location{}, err
	}
	found := location{name: dir, prefix: subfolder}
	commits := options.Commits || options.Ref != ""
	if isBare(dir) {
		found.history = openLocal(dir)
		return found, nil
	}
	top, inGit := nearest(dir, hasGit)
	if !inGit {
		if commits {
			return location{}, fmt.Errorf("%s: %w", dir, errNoGit)
		}
		found.folder = &folder{top: dir}
		return found, nil
	}
	gitDir, err := gitDirOf(top)
	if err != nil {
		return location{}, err
	}
	below, err := filepath.Rel(top, dir)
	git := openLocal(gitDir)
	found.history = git
	found.prefix = path.Join(filepath.ToSlash(below), subfolder)
	if !commits {
		found.folder = &folder{top: top, git: git}
	}
	return found, err
}

// startFolder returns the real path of the folder that Path is relative to.
func startFolder(repo, subfolder string) (string, error) {
	dir, err := filepath.Abs(repo)
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return "", fmt.Errorf("%s is not a folder\n  give --repo a folder, or a URL with its https://", dir)
	}
	if dir, err = filepath.EvalSymlinks(dir); err != nil || repo != "" {
		return dir, err
	}
	isCatalog := func(dir string) bool {
		return isDir(dir, subfolder, "releases") || isDir(dir, subfolder, "clusters")
	}
	top, inGit := nearest(dir, hasGit)
	catalog, inCatalog := nearest(dir, isCatalog)
	noCatalogInGit := len(catalog) < len(top) // The nearest catalog is above the top, or there is no catalog.
	switch {
	case inGit && (isCatalog(top) || noCatalogInGit):
		return top, nil
	case inCatalog:
		return catalog, nil
	}
	return "", fmt.Errorf("%s is in no repository: no folder around it has .git, releases/ or clusters/\n"+
		"  run hopwise init, or give --repo", dir)
}

// nearest returns the first folder that matches, starting at dir and going up.
func nearest(dir string, matches func(dir string) bool) (string, bool) {
	for !matches(dir) {
		parent := filepath.Dir(dir)
		if parent == dir {
			return "", false
		}
		dir = parent
	}
	return dir, true
}

func hasGit(dir string) bool { return exists(dir, ".git") }

func isBare(dir string) bool {
	return exists(dir, "HEAD") && isDir(dir, "objects") && isDir(dir, "refs")
}

func exists(elements ...string) bool {
	_, err := os.Stat(filepath.Join(elements...))
	return err == nil
}

func isDir(elements ...string) bool {
	info, err := os.Stat(filepath.Join(elements...))
	return err == nil && info.IsDir()
}

// leaves reports whether a clean, relative path goes above where it starts.
func leaves(name string) bool { return name == ".." || strings.HasPrefix(name, "../") }
