import { Body, Controller, Delete, Get, Header, Param, Post } from '@nestjs/common';
import type { ApiKey, ApiKeyList, KeyRequest, Keys, NewApiKey } from '#api';
import { Api } from '#service';

@Controller('v1/keys')
export class KeysController {
  @Post()
  @Header('cache-control', 'no-store')
  create(@Api() api: Keys, @Body() request: KeyRequest): Promise<NewApiKey> {
    return api.createKey(request);
  }

  @Get()
  list(@Api() api: Keys): Promise<ApiKeyList> {
    return api.listKeys();
  }

  @Delete(':name')
  revoke(@Api() api: Keys, @Param('name') name: string): Promise<ApiKey> {
    return api.revokeKey(name);
  }
}
