"""Today's library has the release's binary interface, and today's headers have the release's names.

abidiff's suppression rules hide every change to a type that they match, not only the intended one. So none is used.
Instead, the additions that are allowed are removed from abidw's description of today's library, and abidiff must then
find no difference at all.
"""

import re
import subprocess
from xml.etree import ElementTree

from programs import output_of

# Only the library makes these structs, and it hands out one at a time by pointer, so callers never use their size.
MADE_BY_THE_LIBRARY = {
    "anycl_column",
    "anycl_device_info",
    "anycl_event",
    "anycl_parameter",
    "anycl_prediction",
    "anycl_share",
    "anycl_signature",
    "anycl_traits",
}


def is_public(declaration):
    return "include/anycl/" in declaration.get("filepath", "")


def public_types(description, tag):
    return [declaration for declaration in description.iter(tag) if is_public(declaration)]


def describe(library):
    """abidw's XML for a library, with the structs that no public header defines made opaque."""
    # Without this option, abidw 2.2 loses the signature of a function that an earlier source file calls.
    description = ElementTree.fromstring(output_of("abidw", "--exported-interfaces-only", library))
    exported = {symbol.get("name") for symbol in description.iterfind("elf-function-symbols/elf-symbol")}
    described = {function.get("elf-symbol-id") for function in description.iter("function-decl")}
    assert exported and exported <= described, "abidw found no signature for some functions"
    for struct in description.iter("class-decl"):
        if not is_public(struct):
            struct[:] = []
            struct.attrib.pop("size-in-bits", None)
            struct.set("is-declaration-only", "yes")
    return description


def offset_of(field):
    return int(field.get("layout-offset-in-bits"))


def first_free_bit(struct):
    """Where new fields may start in a released struct, or None if it cannot grow."""
    fields = struct.findall("data-member")
    if fields[0].find("var-decl").get("name") == "struct_size":
        return int(struct.get("size-in-bits"))  # Old callers leave the padding at the end uninitialised.
    return offset_of(fields[-1]) + 1 if struct.get("name") in MADE_BY_THE_LIBRARY else None


def remove_appended_fields(new, old):
    released = {struct.get("name"): struct for struct in public_types(old, "class-decl")}
    for struct in public_types(new, "class-decl"):
        before = released.get(struct.get("name"))
        if before is not None and (limit := first_free_bit(before)):
            struct[:] = [field for field in struct.findall("data-member") if offset_of(field) < limit]
            struct.set("size-in-bits", min(struct.get("size-in-bits"), before.get("size-in-bits"), key=int))


def remove_appended_enumerators(new, old):
    greatest = {
        enum.get("name"): max(int(enumerator.get("value")) for enumerator in enum.findall("enumerator"))
        for enum in public_types(old, "enum-decl")
    }
    for enum in public_types(new, "enum-decl"):
        for enumerator in enum.findall("enumerator"):
            if enum.get("name") in greatest and int(enumerator.get("value")) > greatest[enum.get("name")]:
                enum.remove(enumerator)


def test_the_binary_interface_has_only_grown(release, today):
    old, new = describe(release.build / "libanycl.so"), describe(today.build / "compat/debug/libanycl.so")
    remove_appended_fields(new, old)
    remove_appended_enumerators(new, old)
    for name, description in [("old.xml", old), ("new.xml", new)]:
        # abidiff recognises its XML by the way that abidw starts it, single quote included.
        text = ElementTree.tostring(description, encoding="unicode")
        with open(name, "w") as file:
            file.write(re.sub(r'^<abi-corpus version="(.*?)"', r"<abi-corpus version='\1'", text))
    # --harmless includes changes that break only source code, such as a renamed field.
    arguments = ["abidiff", "--no-default-suppression", "--no-added-syms", "--harmless", "old.xml", "new.xml"]
    result = subprocess.run(arguments, capture_output=True, text=True, check=False)
    assert result.returncode == 0, f"abidiff reports:\n{result.stdout}{result.stderr}"


def preprocess(tree, header):
    """All that a program sees by including the header, with the definitions of macros kept."""
    arguments = ["cc", "-std=c11", "-E", "-P", "-dD", f"-I{tree.source}/include", "-"]
    return output_of(*arguments, stdin=f"#include <anycl/{header}>\n")


def headers_of(tree):
    return sorted(path.name for path in (tree.source / "include/anycl").iterdir())


def test_each_header_still_gives_its_names(release, today):
    """Macros, typedefs and inline functions leave no trace in the library, so abidiff does not see them."""
    for header in headers_of(release):
        old, new = (set(re.findall(r"\b(?:anycl|ANYCL)_\w+", preprocess(tree, header))) for tree in (release, today))
        assert old <= new, f"{header} no longer gives {', '.join(sorted(old - new))}"


def test_constants_and_default_options_keep_their_values(release, today):
    definition = re.compile(r"^#define (ANYCL_\w+) (.+)", re.M)
    old, new = (dict(definition.findall(preprocess(tree, "anycl.h"))) for tree in (release, today))
    for name, value in old.items():
        if name == "ANYCL_VERSION" or "_MAX_" in name:  # A limit may be raised.
            continue
        # An _INIT macro may have more values at its end.
        before, after = (re.split(r"[{},]", text.replace(" ", "").strip("{}")) for text in (value, new.get(name, "")))
        assert after[: len(before)] == before, f"{name} was {value}, and is {new.get(name)}"
