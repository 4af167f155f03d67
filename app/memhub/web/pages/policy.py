"""The Policy tab of Team."""

from flask import Blueprint, render_template, request

from memhub.core.errors import HubError
from memhub.domains import public_operations
from memhub.web.context import call
from memhub.web.language import word
from memhub.web.pages.shell import list_limit, scoped

routes = Blueprint("policy", __name__, url_prefix="/team/policy")


@routes.get("")
def index() -> str:
    answer = problem = None
    if request.args.get("actor") and request.args.get("operation"):
        try:
            asked = {"operation": request.args["operation"], "actor": request.args["actor"]}
            place = request.args.get("place")
            answer = call("policy.check", asked, project=place) if place else scoped("policy.check", **asked)
        except HubError as error:
            problem = error.message(word)
    return render_template(
        "policy/index.html",
        **call("policy.list"),
        packs=call("policy.packs")["packs"],
        refusals=scoped("policy.why", limit=list_limit(10))["refusals"],
        operations=sorted(name for name, declared in public_operations().items() if not declared.person_only),
        ruling=answer,
        problem=problem,
    )
