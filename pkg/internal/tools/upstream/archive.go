package upstream

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"

	"helm.sh/helm/v4/pkg/ignore"
)

func isGzip(content []byte) bool { return bytes.HasPrefix(content, []byte{0x1f, 0x8b}) }
func isZip(content []byte) bool  { return bytes.HasPrefix(content, []byte("PK\x03\x04")) }

// isArchive goes by content, since a URL often has no extension.
func isArchive(content []byte) bool {
	const tarMagicAt = 257
	return isGzip(content) || isZip(content) || bytes.HasPrefix(content[min(tarMagicAt, len(content)):], []byte("ustar"))
}

func isArchiveName(name string) bool {
	return strings.HasSuffix(name, ".tgz") || strings.HasSuffix(name, ".tar.gz")
}

func fromArchive(ctx context.Context, content []byte, p part) (*Draft, error) {
	dir, err := os.MkdirTemp("", "hopwise-add-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	root, err := os.OpenRoot(dir) // no name or link can lead out of it
	if err != nil {
		return nil, err
	}
	defer root.Close()
	x := &extractor{root: root}
	if isZip(content) {
		err = x.unzip(ctx, content)
	} else {
		err = x.untar(ctx, content)
	}
	if err != nil {
		return nil, fmt.Errorf("unpacking the archive: %w", err)
	}
	d, err := pick(ctx, withoutWrapper(root.FS(), p.paths[0]), p)
	if err == nil && p.whole() && d.has("Chart.yaml") {
		// Helm ignores nothing in a packaged chart. In an unpacked folder, these rules would apply, and would also
		// reach into the subcharts.
		delete(d.files, ignore.HelmIgnore)
	}
	return d, err
}

// withoutWrapper enters the one folder that most archives put everything in, unless the path inside already names that
// folder.
func withoutWrapper(files fs.FS, inside string) fs.FS {
	top, _ := fs.ReadDir(files, ".")
	if len(top) != 1 || !top[0].IsDir() {
		return files
	}
	_, err := fs.Stat(files, path.Join(top[0].Name(), inside))
	if wrapped, subErr := fs.Sub(files, top[0].Name()); err == nil && subErr == nil {
		return wrapped
	}
	return files
}

func (x *extractor) untar(ctx context.Context, content []byte) (err error) {
	var stream io.Reader = bytes.NewReader(content)
	if isGzip(content) {
		if stream, err = gzip.NewReader(stream); err != nil {
			return err
		}
	}
	stream = io.LimitReader(stream, 2*maxUnpackedBytes) // headers are not counted otherwise
	for archive := tar.NewReader(stream); ctx.Err() == nil; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			_, err = io.Copy(io.Discard, stream) // gzip's checksum is at its end
			return err
		} else if err != nil {
			return err
		}
		e := entry{name: header.Name, mode: header.FileInfo().Mode(), size: header.Size, content: archive}
		switch header.Typeflag {
		case tar.TypeXGlobalHeader:
			e.mode = fs.ModeIrregular
		case tar.TypeSymlink:
			e.content = strings.NewReader(header.Linkname)
		case tar.TypeLink:
			up := strings.Repeat("../", strings.Count(path.Clean(header.Name), "/"))
			e.mode = fs.ModeSymlink
			e.content = strings.NewReader(up + header.Linkname)
		}
		if err := x.extract(e); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (x *extractor) unzip(ctx context.Context, content []byte) error {
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return err
	}
	for _, file := range archive.File {
		content, err := file.Open()
		if err != nil {
			return err
		}
		err = x.extract(entry{name: file.Name, mode: file.Mode(), size: file.FileInfo().Size(), content: content})
		if err := errors.Join(err, content.Close(), ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}
