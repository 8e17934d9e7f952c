"""Serves two units with pymodbus. Usage: modbus-device.py FRAMER [SERIAL_PATH]. Prints its port."""

import asyncio
import sys

from pymodbus import FramerType
from pymodbus.client.mixin import ModbusClientMixin as Codec
from pymodbus.datastore import ModbusDeviceContext, ModbusServerContext, ModbusSparseDataBlock
from pymodbus.server import ModbusSerialServer, ModbusTcpServer

TYPES = Codec.DATATYPE


def block(values_by_address):
    # pymodbus adds one to the address on the wire.
    return ModbusSparseDataBlock({at + 1: values for at, values in values_by_address.items()})


def unit(unit_id):
    encode = Codec.convert_to_registers
    holding = {
        0: encode(538.2, TYPES.FLOAT32),
        2: encode(-0.1, TYPES.FLOAT32, word_order="little"),
        4: encode(-1234, TYPES.INT16),
        5: encode(2**64 - 2, TYPES.UINT64),
        9: encode(2.718281828459045, TYPES.FLOAT64, word_order="little"),
        13: encode("Boiler 1", TYPES.STRING),
        20: [0x0200, unit_id],
    }
    return ModbusDeviceContext(
        hr=block(holding),
        ir=block({0: list(range(300))}),
        co=block({0: [at == 9 for at in range(16)]}),
        di=block({0: [at == 2 for at in range(16)]}),
    )


async def serve(framer, path=None):
    context = ModbusServerContext(devices={1: unit(1), 2: unit(2)}, single=False)
    options = {"framer": FramerType(framer), "ignore_missing_devices": True}
    if path:
        server = ModbusSerialServer(context, port=path, baudrate=115200, **options)
    else:
        server = ModbusTcpServer(context, address=("127.0.0.1", 0), **options)
    await server.serve_forever(background=True)
    print(path or server.transport.sockets[0].getsockname()[1], flush=True)
    await asyncio.Event().wait()


asyncio.run(serve(*sys.argv[1:]))
