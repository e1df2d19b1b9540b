"""Routes for logic."""

from fastapi import APIRouter

router = APIRouter(tags=["logic"])
