"""Takes items back."""


def may_return(age_in_days: int) -> bool:
    return age_in_days <= 30
