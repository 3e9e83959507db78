"""Pressing a button on a page that the test client fetched."""

from werkzeug.datastructures import MultiDict

from support.sites import html


def sent(visitor, page, button, **typed):
    """Send the form of the button that a selector finds, with what the page put in it and what is `typed` over that."""
    form = pressed = html(page).css_first(button, strict=False)
    assert pressed is not None, f"the page has no {button}"
    while form.tag != "form":
        form = form.parent
    values = MultiDict()
    for field in form.css("input[name], textarea[name], select[name]"):
        given = field.attributes
        if field.tag == "select":
            given = given | (field.css_first("[selected]") or field.css_first("option")).attributes
        if given.get("type") not in ("checkbox", "radio") or "checked" in given:
            values.add(given["name"], field.text() if field.tag == "textarea" else given.get("value") or "")
    if name := pressed.attributes.get("name"):
        values.add(name, pressed.attributes.get("value") or "")
    for name, value in typed.items():
        values.setlist(name, value if isinstance(value, list) else [value])
    return visitor.post(form.attributes["action"], data=values, follow_redirects=True)


def piece(visitor, url):
    """What a page loads into itself after it has opened."""
    return visitor.get(url, headers={"X-Fragment": url})
