//go:build live && linux

package live

import (
	"fmt"
	"maps"
	"net/http"
	"strings"
)

// A dialect is one vendor's way to word a reply.
type dialect struct {
	pathEnd string
	send    func(w http.ResponseWriter, request object, r reply)
}

var dialects = []dialect{
	{"/messages", sendAnthropicMessage},
	{"/chat/completions", sendChatCompletion},
	{"/responses", sendOpenAIResponse},
	{":generateContent", func(w http.ResponseWriter, _ object, r reply) { sendWhole(w, geminiContent(r)) }},
	{":streamGenerateContent", func(w http.ResponseWriter, _ object, r reply) { sendStream(w, geminiContent(r)) }},
}

// Every reply claims this many tokens, too few to start a compaction.
const (
	tokensIn  = 900
	tokensOut = 30
)

func sendAnthropicMessage(w http.ResponseWriter, request object, r reply) {
	block, stop := object{"type": "text", "text": lastWords}, "end_turn"
	empty, delta := with(block, object{"text": ""}), object{"type": "text_delta", "text": lastWords}
	if r.call != nil {
		block, stop = object{"type": "tool_use", "id": r.id, "name": r.call.tool, "input": r.call.input}, "tool_use"
		empty, delta = with(block, object{"input": object{}}), object{"type": "input_json_delta", "partial_json": encode(r.call.input)}
	}
	usage := object{"input_tokens": tokensIn, "output_tokens": tokensOut}
	message := object{"type": "message", "id": "msg_" + r.id, "role": "assistant", "model": request["model"], "usage": usage}
	if request["stream"] != true {
		sendWhole(w, with(message, object{"content": []object{block}, "stop_reason": stop}))
		return
	}
	sendStream(w,
		object{"type": "message_start", "message": with(message, object{"content": []object{}})},
		object{"type": "content_block_start", "index": 0, "content_block": empty},
		object{"type": "content_block_delta", "index": 0, "delta": delta},
		object{"type": "content_block_stop", "index": 0},
		object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage},
		object{"type": "message_stop"})
}

func sendChatCompletion(w http.ResponseWriter, request object, r reply) {
	message, stop := object{"role": "assistant", "content": lastWords}, "stop"
	if r.call != nil {
		function := object{"name": r.call.tool, "arguments": encode(r.call.input)}
		calls := []object{{"index": 0, "id": r.id, "type": "function", "function": function}}
		message, stop = object{"role": "assistant", "content": nil, "tool_calls": calls}, "tool_calls"
	}
	completion := func(kind string, choice object) object {
		choices := []object{with(choice, object{"index": 0})}
		return object{"object": kind, "id": "chatcmpl-" + r.id, "created": 1, "model": request["model"], "choices": choices}
	}
	usage := object{"usage": object{"prompt_tokens": tokensIn, "completion_tokens": tokensOut, "total_tokens": tokensIn + tokensOut}}
	if request["stream"] != true {
		sendWhole(w, with(completion("chat.completion", object{"message": message, "finish_reason": stop}), usage))
		return
	}
	sendStream(w,
		completion("chat.completion.chunk", object{"delta": message, "finish_reason": nil}),
		with(completion("chat.completion.chunk", object{"delta": object{}, "finish_reason": stop}), usage))
	fmt.Fprint(w, "data: [DONE]\n\n")
}

func sendOpenAIResponse(w http.ResponseWriter, _ object, r reply) {
	item := object{"type": "message", "id": "msg_" + r.id, "role": "assistant", "content": []object{{"type": "output_text", "text": lastWords}}}
	if r.call != nil {
		item = responsesCall(r.id, r.call)
	}
	response := object{"id": "resp_" + r.id}
	usage := object{"input_tokens": tokensIn, "output_tokens": tokensOut, "total_tokens": tokensIn + tokensOut}
	sendStream(w,
		object{"type": "response.created", "response": response},
		object{"type": "response.output_item.done", "item": item},
		object{"type": "response.completed", "response": with(response, object{"usage": usage})})
}

// responsesCall takes a tool's name with a dot for a namespace and a name.
func responsesCall(id string, c *call) object {
	item := object{"call_id": id, "name": c.tool}
	if namespace, name, isNested := strings.Cut(c.tool, "."); isNested {
		item["namespace"], item["name"] = namespace, name
	}
	if text, isFreeform := c.input[freeform]; isFreeform {
		return with(item, object{"type": "custom_tool_call", "input": text})
	}
	return with(item, object{"type": "function_call", "arguments": encode(c.input)})
}

func geminiContent(r reply) object {
	part := object{"text": lastWords}
	if r.call != nil {
		part = object{"functionCall": object{"id": r.id, "name": r.call.tool, "args": r.call.input}}
	}
	return object{
		"responseId":    r.id,
		"candidates":    []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}},
		"usageMetadata": object{"promptTokenCount": tokensIn, "candidatesTokenCount": tokensOut, "totalTokenCount": tokensIn + tokensOut},
	}
}

func with(base, more object) object {
	merged := maps.Clone(base)
	maps.Copy(merged, more)
	return merged
}

func sendWhole(w http.ResponseWriter, body object) {
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprint(w, encode(body))
}

// sendStream sends server-sent events, each named by its type if it has one.
func sendStream(w http.ResponseWriter, events ...object) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		if name, isNamed := event["type"]; isNamed {
			fmt.Fprintf(w, "event: %s\n", name)
		}
		fmt.Fprintf(w, "data: %s\n\n", encode(event))
	}
}
