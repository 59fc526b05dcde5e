package template

// Copy copies a JSON value, and converts each integer with retype.
func Copy(value any, retype func(int64) any) any {
	switch value := value.(type) {
	case int64:
		return retype(value)
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = Copy(item, retype)
		}
		return items
	case map[string]any:
		fields := make(map[string]any, len(value))
		for key, item := range value {
			fields[key] = Copy(item, retype)
		}
		return fields
	}
	return value
}

// asInt lets a value be given to until, indent and the like, which take no int64.
func asInt(n int64) any {
	if int64(int(n)) == n {
		return int(n)
	}
	return n
}
