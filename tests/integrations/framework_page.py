from helpers import ROOT, blocks

PAGE = ROOT / "docs" / "frameworks.md"


def run_framework_example(framework):
    (example,) = [block for block in blocks(PAGE, "python") if f"marjapussi_env.integrations.{framework}" in block]
    exec(compile(example, str(PAGE), "exec"), {})
