package imageref

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Find returns the images in an object, or in a part of one, in order and each once.
func Find(content map[string]any) (images []string) {
	visitObject(content, func(image string) string {
		images = append(images, image)
		return image
	})
	slices.Sort(images)
	return slices.Compact(images)
}

// FindMarked returns the texts with a mark that stand where an image does. Unlike Find it goes by a field's name too, as a
// placeholder for a digest or for a whole image does not look like an image.
func FindMarked(content map[string]any, hasMark func(string) bool) []string {
	if holdsNoImages(content) {
		return nil
	}
	found := slices.Concat(Find(content), namedImages("", content))
	found = slices.DeleteFunc(found, func(text string) bool { return !hasMark(text) })
	slices.Sort(found)
	return slices.Compact(found)
}

// namedImages returns the single words in the fields whose names say that they hold an image.
func namedImages(name string, value any) (texts []string) {
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			if !slices.Contains(labelKeys, key) {
				texts = append(texts, namedImages(nameOf(key, value), inner)...)
			}
		}
	case []any:
		for _, item := range value {
			texts = append(texts, namedImages(name, item)...)
		}
	case string:
		if imageName.MatchString(name) && word.FindString(value) == value {
			texts = append(texts, value)
		}
	}
	return texts
}

// A visitor is given each image, and returns what is to stand in its place.
type visitor func(image string) string

// holdsNoImages is true of Secrets, so that no password is ever taken for an image, and of CRDs with their examples.
func holdsNoImages(content map[string]any) bool {
	return content["kind"] == "Secret" || content["kind"] == "CustomResourceDefinition"
}

func visitObject(content map[string]any, v visitor) {
	if !holdsNoImages(content) {
		v.fields("", content)
	}
}

// injected is the image of a container that Istio's webhook is to fill in.
const injected = "auto"

// labelKeys hold labels, or select by them. A label cannot be a whole reference, and a selector cannot be changed.
var labelKeys = []string{"labels", "matchLabels", "selector", "nodeSelector"}

// fields writes to the map only where something has changed. The holder is the key that the map is under.
func (v visitor) fields(holder string, fields map[string]any) {
	for key, value := range fields {
		text, isText := value.(string)
		switch {
		case !isText && !slices.Contains(labelKeys, key):
			v.inside(nameOf(key, fields), value)
		case !isText:
		case key == "image" && strings.HasSuffix(strings.ToLower(holder), "containers"):
			if IsValid(text) && text != injected {
				replace(fields, key, text, v(text))
			}
		case key == "image" && (fields["repository"] != nil || fields["registry"] != nil): // It is only a part of one.
		default:
			replace(fields, key, text, v.text(nameOf(key, fields), text))
		}
	}
}

func replace(fields map[string]any, key, old, changed string) {
	if changed != old {
		fields[key] = changed
	}
}

// nameOf returns what a field is called. The value of a variable, or of a JSON patch, has its name beside it.
func nameOf(key string, fields map[string]any) string {
	if key != "value" {
		return key
	}
	variable, _ := fields["name"].(string)
	pointer, _ := fields["path"].(string)
	return variable + pointer[strings.LastIndex(pointer, "/")+1:]
}

func (v visitor) inside(name string, value any) {
	switch value := value.(type) {
	case map[string]any:
		v.fields(name, value)
	case []any:
		itemName := name
		for i, item := range value {
			text, isText := item.(string)
			if !isText {
				v.inside(name, item)
			} else if changed := v.text(itemName, text); changed != text {
				value[i] = changed
			}
			itemName = name
			if strings.HasPrefix(text, "-") && !strings.Contains(text, "=") { // A flag, whose value comes next.
				itemName = text
			}
		}
	}
}

var (
	// word is one item of a list such as "1.0=example.com/a:1, 2.0=example.com/a:2".
	word = regexp.MustCompile(`[^\s,]+`)
	// imageName matches the names of fields, variables and flags that hold an image.
	imageName = regexp.MustCompile(`(?i)images?([-_.]?(name|ref|url))?$|^related_image`)
)

// text visits a text only if it holds nothing but images, each perhaps after a name and =.
func (v visitor) text(name, text string) string {
	if !strings.ContainsAny(text, ":/") { // As most texts have neither.
		return text
	}
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		if _, _, isImage := split(name, item); !isImage {
			return text
		}
	}
	return word.ReplaceAllStringFunc(text, func(item string) string {
		label, image, _ := split(name, item)
		return label + v(image)
	})
}

// split parts an item into any name with its =, and the rest. It reports whether that is an image. The less its name says
// so, the more it must look like one: redis:6379 is usually a server, and example.com/role:web a label.
func split(name, item string) (label, image string, isImage bool) {
	at := strings.LastIndex(item, "=") + 1
	label = item[:at]
	image = item[at:]
	r, isValid := parse(image)
	isPinned := r.digest != "" || r.tag == ":latest" || strings.ContainsAny(r.tag, "0123456789")
	switch {
	case !isValid, strings.ContainsAny(label, "?&"):
	case imageName.MatchString(name), imageName.MatchString(strings.TrimSuffix(label, "=")):
		isImage = r.host != "" || r.digest != "" || (r.tag != "" && (isPinned || strings.Contains(r.path, "/")))
	default:
		isImage = r.host != "" && isPinned
	}
	return label, image, isImage
}
