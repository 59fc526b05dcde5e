package importer

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/api"
)

// A password that reaches no Secret, as in a container's environment, can only be told by how it looks.

var (
	wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	notInWord = regexp.MustCompile(`[^a-z0-9]+`)
	// secretKey and namesASecret match a key that is written in lower case, with a space between its words.
	secretKey = anyOf(
		`(passwords?|passwd|passphrase|secret|token|credentials?|\b(pass|pwd|pw|pin|dsn|salt|creds))( (hash|b64|base64|\d+))?$`,
		`(api|secret|private|access|licen[sc]e|encryption|signing|master|auth|client|shared|app|account) ?key$`,
		`(service|routing|integration) ?key$|connection ?string$|secret key base$`,
	)
	namesASecret = regexp.MustCompile(`\b(existing|pull|tls|cert|certificate|ca)\b.*secret$|^existing\b`)
	secretInText = anyOf(
		// A login in an address.
		`://[^/\s:@]*:(\d+|\d*[^\s@/\d][^\s@]*)@|^[\w.-]+:[^\s@]+@tcp\(`,
		// A private key, also in base64.
		`-----BEGIN [A-Z ]*PRIVATE KEY|LS0tLS1CRUdJTi[A-Za-z0-9]{0,16}(UFJJVkFURS|BSSVZBVE|QUklWQVRF)|AGE-SECRET-KEY-1`,
		// A setting, unless it names a variable.
		`(?i:(password|passwd|pwd|passphrase|secret|token|(api|access|secret|private)[_-]?key|\bsig)["']?[ \t]*[=:][ \t]*["']?[^\s"'${])`,
		`(?i:\b(bearer|requirepass) +[^\s${]{6})|\bBasic [A-Za-z0-9+/]{12}`,
		// Hashes and tokens of a known form.
		`\$2[aby]\$\d\d\$|\$apr1\$|hooks\.slack\.com/services/`,
		`\b(gh[pousr]_\w{20}|github_pat_\w{20}|glpat-[\w-]{16}|xox[abprs]-[\w-]{10}|AKIA[A-Z0-9]{16}|eyJ[\w-]{8,}\.eyJ)`,
	)
	setsSecretData = regexp.MustCompile(`[./](data|stringData)\b`)
)

func anyOf(patterns ...string) *regexp.Regexp { return regexp.MustCompile(strings.Join(patterns, "|")) }

func isSecretKey(key string) bool {
	words := strings.TrimSpace(notInWord.ReplaceAllString(strings.ToLower(wordStart.ReplaceAllString(key, "$1 $2")), " "))
	return secretKey.MatchString(words) && !namesASecret.MatchString(words)
}

func (l leaf) looksSecret() bool { return l.hasSecretName() || secretInText.MatchString(l.text()) }

func (l leaf) hasSecretName() bool {
	keys := l.keys()
	if n, isItem := l.path[len(l.path)-1].(int); isItem && n > 0 {
		// As in args: [--password, TEXT].
		flag, _ := l.parent.([]any)[n-1].(string)
		if strings.HasPrefix(flag, "-") && !strings.Contains(flag, "=") && isSecretKey(flag) {
			return true
		}
	}
	last := keys[len(keys)-1]
	before := keys[max(len(keys)-2, 0)]
	if last == "value" { // As in env, in a JSON patch, or in password: {value: TEXT}.
		return slices.ContainsFunc([]string{l.sibling("name"), l.sibling("key"), l.sibling("path"), before}, isSecretKey)
	}
	return isSecretKey(last) || slices.Contains([]string{"passwords", "tokens", "apiKeys"}, before)
}

// passwordsOf returns the secret values that would not appear anywhere else by chance, each as text and in base64.
func passwordsOf(secretValues api.Values) (texts []string) {
	for _, l := range leavesOf(secretValues) {
		// The other items of a list are among the secret values too.
		inList := len(l.unit().path) < len(l.path)
		text := strings.TrimSpace(l.text())
		likelyPassword := l.looksSecret() && len(text) >= 6
		if likelyPassword || (!inList && looksRandom(text)) {
			texts = append(texts, text, base64.StdEncoding.EncodeToString([]byte(l.text())))
		}
	}
	return texts
}

// looksRandom is false for words, and for the names of hosts.
func looksRandom(text string) bool {
	hasDigit := strings.ContainsAny(text, "0123456789")
	hasCapital := text != strings.ToLower(text)
	mayBeHost := !hasCapital && strings.Contains(text, ".")
	return len(text) >= 8 && (hasDigit || hasCapital) && !mayBeHost
}

func containsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
