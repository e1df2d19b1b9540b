import pytest


@pytest.mark.parametrize(
    ("key", "field"),
    [
        ("mandatedby", "mandated_by"),
        ("mandatedBy", "mandated_by"),
        ("govern", "governs"),
        ("goverms", "governs"),
        ("mitigtaes", "mitigates"),
        ("realised-by", "realized_by"),
    ],
)
def test_a_near_miss_of_a_native_key_is_kept_and_reported(read, key, field):
    record = read(f"---\nstatus: accepted\n{key}: a/b\n---\n# Cache\n")
    (fault,) = record.origin.faults
    assert (fault.invariant, fault.line) == ("record-field-readable", 3)
    assert f"`{field}`" in fault.hint
    assert record.fields["extra"] == {key: "a/b"} and field not in record.fields


@pytest.mark.parametrize(
    "line",
    [
        *(f"{key}: a/b" for key in ("mandated-by", "layout", "consulted", "reviewed-by", "parent")),
        "extra: {govern: a/b}",
    ],
)
def test_other_keys_pass_in_silence(read, faults, line):
    assert faults(read(f"---\nstatus: accepted\n{line}\n---\n# Cache\n")) == []
