package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// archives writes one for each platform, and their checksums in sha256sum's form.
func (b builder) archives(ctx context.Context) error {
	papers, err := readPapers()
	if err != nil {
		return err
	}
	var sums []byte
	for _, p := range b.platforms {
		program, err := b.build(ctx, p)
		if err != nil {
			return err
		}
		name, archive, err := b.archive(p, append([]entry{{p.program(), 0o755, program}}, papers...))
		if err != nil {
			return err
		}
		if err := b.write(name, archive); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive), name)
	}
	return b.write("checksums.txt", sums)
}

func (b builder) archive(p platform, entries []entry) (name string, archive []byte, err error) {
	suffix := "tar.gz"
	pack := packTarGz
	if p.os == "windows" {
		suffix = "zip"
		pack = packZip
	}
	archive, err = pack(entries)
	return fmt.Sprintf("hopwise_%s_%s_%s.%s", b.version, p.os, p.arch, suffix), archive, err
}

func readPapers() ([]entry, error) {
	var papers []entry
	for _, name := range []string{"LICENSE", "README.md"} {
		text, err := os.ReadFile(name)
		if err == nil {
			papers = append(papers, entry{name, 0o644, text})
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return papers, nil
}

func (b builder) write(name string, data []byte) error {
	path := filepath.Join(b.out, name)
	fmt.Println(path)
	return os.WriteFile(path, data, 0o644)
}
