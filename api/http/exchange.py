"""Routes."""

from fastapi import APIRouter

router = APIRouter(tags=["read"])
"""Under /v1."""
protocol = APIRouter(tags=["sparql"])
"""At the root."""
