import asyncio
from contextlib import AsyncExitStack
from unittest.mock import patch

import pytest

from dominoes_base.refusals import Refusal
from dominoes_service.gate import queues
from dominoes_service.gate.pages import PagePool


def test_a_class_at_one_address_waits_for_its_pages_and_is_refused_only_after_long():
    async def arrive(now):
        queue = PagePool(None, None).queue
        async with AsyncExitStack() as line:
            for _ in range(2):
                await line.enter_async_context(queue.turn_of("class"))
            third = asyncio.create_task(queue.turn_of("class").__aenter__())
            await asyncio.sleep(0)
            now.return_value = 20
            queue.refuse_if_full("class")
            now.return_value = 31
            queue.refuse_if_full("somebody else")
            with pytest.raises(Refusal, match="overloaded"):
                queue.refuse_if_full("class")
            third.cancel()

    with patch.object(queues, "time") as time:
        time.monotonic.return_value = 0
        asyncio.run(arrive(time.monotonic))
