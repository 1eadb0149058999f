from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from hosting.staggering import Stagger


def take_a_step(stagger):
    with stagger.step():
        return "taken"


def test_a_step_waits_until_the_one_before_has_ended_even_by_raising():
    stagger = Stagger(head_start=3600)
    with ThreadPoolExecutor() as pool:
        with pytest.raises(ZeroDivisionError), stagger.step():  # noqa: PT012
            second = pool.submit(take_a_step, stagger)
            assert not wait([second], timeout=0.1).done
            raise ZeroDivisionError

        assert second.result(timeout=30) == "taken"


def test_a_step_that_outlasts_its_head_start_holds_up_no_other():
    stagger = Stagger(head_start=0.01)
    with ThreadPoolExecutor() as pool, stagger.step():
        assert list(pool.map(take_a_step, [stagger] * 3, timeout=30)) == ["taken"] * 3
