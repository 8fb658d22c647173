package api

import (
	"bytes"
	"encoding/base64"
	"errors"
	"io"
	"mime"
	"net/http"
	"net/url"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/app"
	"github.com/headwater-bi/headwater/internal/read/text"
	"github.com/headwater-bi/headwater/internal/render"
	"github.com/headwater-bi/headwater/internal/viewer"
)

// mostBodyBytes leaves room for the largest file in base64.
const mostBodyBytes = 2 * app.MaxFileBytes

func takesFile(act app.Action) bool {
	return slices.ContainsFunc(act.Inputs(viewer.Viewer{}), func(in app.Input) bool { return in.Kind == app.InputFile })
}

func (f *face) act(w http.ResponseWriter, r *http.Request, act app.Action) error {
	v := viewer.From(r.Context())
	if r.URL.RawQuery != "" {
		return answer.Refuse("an action takes its inputs in a JSON body, not in the address")
	}
	members, err := readBody(w, r)
	if err != nil {
		return err
	}
	values, err := valuesOf(members, act.Inputs(v))
	if err != nil {
		return err
	}
	reply, err := f.app.Do(r.Context(), v, app.Call{Name: act.Name, Values: values})
	if err != nil {
		return err
	}
	f.app.WorkSoon(r.Context())
	var body bytes.Buffer
	if err := render.Write(&body, render.JSON, reply, render.Options{}); err != nil {
		return err
	}
	send(w, http.StatusOK, mediaJSON, body.Bytes())
	return nil
}

// readBody insists on JSON's media type, which a form on another site cannot send.
func readBody(w http.ResponseWriter, r *http.Request) (members map[string]jsontext.Value, err error) {
	if mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); mediaType != mediaJSON {
		return nil, &problem{Status: http.StatusUnsupportedMediaType, Detail: "Send the inputs as " + mediaJSON + "."}
	}
	data, err := io.ReadAll(text.Decode(http.MaxBytesReader(w, r.Body, mostBodyBytes)))
	if tooLarge, is := errors.AsType[*http.MaxBytesError](err); is {
		return nil, &problem{Status: http.StatusRequestEntityTooLarge, Detail: "The body is larger than " + answer.Count(int(tooLarge.Limit), "byte") + "."}
	}
	if err == nil && len(bytes.TrimSpace(data)) > 0 {
		err = json.Unmarshal(data, &members)
	}
	if err != nil {
		return nil, answer.Refuse("the body is not one JSON object: %w", err)
	}
	return members, nil
}

// valuesOf gives each member as a form would send it. Do refuses those that are not inputs.
func valuesOf(members map[string]jsontext.Value, inputs []app.Input) (url.Values, error) {
	values := url.Values{}
	for name, member := range members {
		isFile := slices.ContainsFunc(inputs, func(in app.Input) bool { return in.Name == name && in.Kind == app.InputFile })
		elements := []jsontext.Value{member}
		if member.Kind() == '[' {
			if err := json.Unmarshal(member, &elements); err != nil {
				return nil, err
			}
		}
		values[name] = nil
		for _, element := range elements {
			value, err := textOf(element, isFile)
			if err != nil {
				return nil, answer.Refuse("%s: %w", name, err)
			}
			values.Add(name, value)
		}
	}
	return values, nil
}

func textOf(value jsontext.Value, isFile bool) (s string, err error) {
	switch value.Kind() {
	case '{', '[':
		return "", errors.New("give text, a number, true or false, or a list of those")
	case '"', 'n':
		err = json.Unmarshal(value, &s)
	default:
		s = string(value)
	}
	if err != nil || !isFile {
		return s, err
	}
	content, err := base64.StdEncoding.DecodeString(s)
	if err != nil {
		return "", errors.New("give the file's content in base64")
	}
	return string(content), nil
}
