"""Routes for conflicts."""

from fastapi import APIRouter

router = APIRouter(tags=["conflicts"])
