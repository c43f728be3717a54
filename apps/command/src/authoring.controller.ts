import { Body, Controller, Get, HttpCode, Param, Post, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import type { Authoring, SavedStoryline, StorylineDetail, StorylineList, ValidationRequest, VersionChoice } from '#api';
import type { Report, StorylineInput } from '#engine';
import { Api, TypedQuery } from '#service';

@Controller('v1')
export class AuthoringController {
  @Post('storylines')
  async create(
    @Api() api: Authoring,
    @Body() storyline: StorylineInput,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<SavedStoryline> {
    const saved = await api.createStoryline(storyline);
    reply.code(saved.created ? 201 : 200);
    return saved;
  }

  @Post('validations')
  @HttpCode(200)
  validate(@Api() api: Authoring, @Body() request: ValidationRequest): Promise<Report> {
    return api.validate(request);
  }

  @Post('storylines/:key/publish')
  @HttpCode(200)
  publish(@Api() api: Authoring, @Param('key') key: string, @Body() choice?: VersionChoice): Promise<SavedStoryline> {
    return api.publish(key, choice);
  }

  @Get('storylines')
  list(@Api() api: Authoring): Promise<StorylineList> {
    return api.listStorylines();
  }

  @Get('storylines/:key')
  get(@Api() api: Authoring, @Param('key') key: string, @TypedQuery() choice: VersionChoice): Promise<StorylineDetail> {
    return api.getStoryline(key, choice);
  }
}
