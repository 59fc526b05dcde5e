package render

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"sync"

	"hopwise.dev/hopwise/pkg/internal/repo/sops"
)

// decrypter is what a rendering has learnt from SOPS files. It is safe for concurrent use.
type decrypter struct {
	mu sync.Mutex
	// plain holds the content of each file that was opened, by the file's name.
	plain map[string]sops.Plain
	// unseen names the files from which a document was left out, because it cannot be read offline.
	unseen []string
}

// read returns a file of the repository, decrypted if need be.
func (r *renderer) read(name string) ([]byte, error) {
	data, err := r.tree.Read(name)
	if err != nil {
		return nil, err
	}
	file, err := sops.Parse(name, data)
	if file == nil {
		return data, err
	}
	plain, err := r.open(file)
	return plain.Content, err
}

// readChartFile decrypts nothing, as a chart may hold encrypted files for other tools. It refuses an encrypted
// values.yaml, because those values would reach the cluster as ciphertext.
func (r *renderer) readChartFile(name string) ([]byte, error) {
	data, err := r.tree.Read(name)
	if err != nil || path.Base(name) != "values.yaml" {
		return data, err
	}
	if file, _ := sops.Parse(name, data); file != nil {
		return nil, fmt.Errorf("%s: SOPS has encrypted it, and a chart's own files are not decrypted; "+
			"move it out of the chart, and list it in the entry's valuesFiles", name)
	}
	return data, nil
}

// open decrypts a SOPS file. If there is no cluster, it returns placeholders for the encrypted values.
func (r *renderer) open(file *sops.File) (plain sops.Plain, err error) {
	leftOut := 0
	if r.Live == nil || r.Live.Keys == nil {
		plain, leftOut, err = file.Placeholders()
	} else if keys, missing := r.Live.Keys(); missing != nil {
		err = fmt.Errorf("%s: it is encrypted, and %w", file.Name, missing)
	} else {
		plain, err = file.Decrypt(keys)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.plain == nil {
		r.plain = map[string]sops.Plain{}
	}
	r.plain[file.Name] = plain
	if leftOut > 0 {
		r.unseen = append(r.unseen, file.Name)
	}
	return plain, err
}

// noteEncrypted lists in a new draft the SOPS files that it has read.
func (r *renderer) noteEncrypted(d *draft) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, name := range d.Reads {
		if _, opened := r.plain[name]; opened {
			d.Memo.Encrypted = append(d.Memo.Encrypted, name)
		}
		if slices.Contains(r.unseen, name) {
			d.Memo.Warnings = append(d.Memo.Warnings,
				name+" has even its kind encrypted, so its objects are seen only in the cluster; "+
					"to have them reviewed, encrypt it with --encrypted-regex '^(data|stringData)$'")
		}
	}
}

// reopen decrypts the files of a component that is used again, so that a lost key
// shows now, and not when the cluster is rebuilt.
func (r *renderer) reopen(c Component) (err error) {
	for _, name := range c.Memo.Encrypted {
		_, fault := r.read(name)
		err = errors.Join(err, fault)
	}
	return err
}

func (r *renderer) decrypted() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	var texts []string
	for _, plain := range r.plain {
		texts = append(texts, plain.Secrets...)
	}
	return orNil(longestFirst(texts))
}
