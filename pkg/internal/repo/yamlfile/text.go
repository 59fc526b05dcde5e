package yamlfile

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const byteOrderMark = "\uFEFF"

// Text converts data to UTF-8 with LF line ends and no byte-order mark. The data must be UTF-8, or UTF-16 with a
// byte-order mark.
func Text(data []byte) ([]byte, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, err
	}
	if at := firstInvalid(data); at >= 0 {
		return nil, errorAt(lineAt(data, at), "the text is neither UTF-8, nor UTF-16 with a byte-order mark; save the file as UTF-8")
	}
	data = bytes.TrimPrefix(data, []byte(byteOrderMark))
	data = replace(data, "\r\n", "\n")
	// Files that were joined with cat keep their byte-order marks.
	return replace(data, "\n"+byteOrderMark, "\n"), nil
}

// replace is like bytes.ReplaceAll, but makes no copy if there is nothing to replace.
func replace(data []byte, from, to string) []byte {
	if !bytes.Contains(data, []byte(from)) {
		return data
	}
	return bytes.ReplaceAll(data, []byte(from), []byte(to))
}

// firstInvalid returns the offset of the first byte that is not text, or -1.
func firstInvalid(data []byte) int {
	if utf8.Valid(data) {
		return bytes.IndexByte(data, 0)
	}
	for at := 0; ; {
		r, size := utf8.DecodeRune(data[at:])
		if r == utf8.RuneError && size <= 1 {
			return at
		}
		at += size
	}
}

func lineAt(data []byte, offset int) int {
	return 1 + bytes.Count(data[:offset], []byte("\n"))
}
