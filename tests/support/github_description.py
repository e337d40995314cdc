"""GitHub's OpenAPI description (npm's @octokit/openapi, MIT), against which the fake's traffic is checked."""

import json
import re
from functools import cache

from openapi_schema_validator import OAS30Validator

from tests.support.sandbox import REPO

_TEXTS = {"date-time": "2024-01-01T00:00:00Z", "uri": "https://example.invalid/"}
_BLANKS = {"integer": 1, "number": 1, "boolean": False, "array": []}


@cache
def _description():
    return json.loads((REPO / ".tools/github/api.github.com.json").read_text())


def _resolved(node):
    while "$ref" in node:
        *_, section, name = node["$ref"].split("/")
        node = _description()["components"][section][name]
    return node


def check(value, schema):
    OAS30Validator({**schema, "components": _description()["components"]}).validate(value)


def filled(value, schema):
    """With each required field that it lacks. It may have no field that the schema does not know."""
    schema = _resolved(schema)
    if isinstance(value, dict) and (choices := schema.get("anyOf") or schema.get("oneOf")):
        return filled(value, next(each for each in choices if set(value) <= set(_resolved(each).get("properties", ()))))
    if isinstance(value, list):
        return [filled(each, schema["items"]) for each in value]
    if not isinstance(value, dict):
        return value
    fields = schema.get("properties", {})
    whole = {name: _blank(fields[name]) for name in schema.get("required", ()) if name not in value}
    return whole | {name: filled(each, fields[name]) for name, each in value.items()}


def _blank(schema):
    schema = _resolved(schema)
    if schema.get("nullable"):
        return None
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        return _blank(choices[0])
    if "enum" in schema:
        return schema["enum"][0]
    if schema["type"] == "object":
        return filled({}, schema)
    return _BLANKS.get(schema["type"], _TEXTS.get(schema.get("format"), "text"))


class Operation:
    """One request, which must be one that GitHub describes."""

    def __init__(self, method, path, query, body):
        found = (
            (template.count("{"), template, match)
            for template, methods in _description()["paths"].items()
            if method.lower() in methods and template.count("/") == path.count("/")
            if (match := re.fullmatch(re.sub(r"\{(.+?)\}", _group, template), path))
        )
        _, template, match = min(found)
        self._spec = _description()["paths"][template][method.lower()]
        self.id = self._spec["operationId"]
        schemas = {each["name"]: each["schema"] for each in map(_resolved, self._spec["parameters"])}
        self.given = {name: _parameter(text, schemas[name]) for name, text in (match.groupdict() | query).items()}
        if body or self._spec.get("requestBody", {}).get("required"):
            schema = _json_schema(self._spec["requestBody"])
            check(sent := json.loads(body), schema)
            assert set(sent) <= set(schema["properties"]), sent
            self.given |= sent

    def reply(self, status, value):
        """The body for a status that this operation has."""
        described = _resolved(self._spec["responses"][str(status)])
        return encoded(value, _json_schema(described)) if "content" in described else b""


def error(message):
    """The body of a failure that any operation may meet."""
    return encoded({"message": message}, {"$ref": "#/components/schemas/basic-error"})


def encoded(value, schema):
    check(whole := filled(value, schema), schema)
    return json.dumps(whole).encode()


def _json_schema(node):
    return node["content"]["application/json"]["schema"]


def _group(name):
    return f"(?P<{name[1].replace('-', '_')}>[^/]+)"


def _parameter(text, schema):
    check(value := int(text) if _resolved(schema).get("type") == "integer" else text, schema)
    return value
