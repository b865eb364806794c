// element.animate() and its classes: https://drafts.csswg.org/web-animations/
'use strict';

/**
 * @typedef {{ playState: AnimationPlayState, pending: boolean, currentTime: number | null, startTime: number | null,
 *   playbackRate: number, endTime: number, progress: number | null, currentIteration: number | null }} Playback
 * @typedef {{ delay: number, direction: string, duration: number | string, easing: string, endDelay: number,
 *   fill: string, iterationStart: number, iterations: number }} Timing
 * @typedef {{ offset: number | null, computedOffset: number, easing: string, values: Record<string, string> }} Frame
 *
 * @typedef {object} Handle An animation in C: see animation.c.
 * @property {Playback} playback
 * @property {Timing} timing
 * @property {{ isTransition: boolean, name: string | null, target: Element | null, pseudoElement: string | null }} source
 * @property {() => void} play
 * @property {() => void} pause
 * @property {() => void} finish
 * @property {() => void} cancel
 * @property {() => void} persist
 * @property {() => void} commitStyles
 * @property {() => void} clearKeyframes
 * @property {(time: number) => void} seek
 * @property {(time: number) => void} setStart
 * @property {(rate: number) => void} setRate
 * @property {(target: Element | null, pseudoElement: string | null) => void} setTarget
 * @property {(...timing: (number | string)[]) => void} setTiming
 * @property {(offset: number, easing: string, ...namesAndValues: string[]) => void} addKeyframe
 * @property {(listener: (type: string) => void) => void} listen
 */

/** @type {{ create(): Handle, list(root: Node, isDeep: boolean): Handle[], now(): number }} */
const AnimationHandle = require('AnimationHandle');
/** @type {typeof globalThis.EventTarget} */
const EventTarget = require('EventTarget');
/** @type {typeof globalThis.Element} */
const Element = require('Element');
/** @type {typeof globalThis.AnimationPlaybackEvent} */
const AnimationPlaybackEvent = require('AnimationPlaybackEvent');

/** @type {Timing} */
const DEFAULT_TIMING = {
  delay: 0, direction: 'normal', duration: 'auto', easing: 'linear', endDelay: 0, fill: 'auto', iterationStart: 0, iterations: 1,
};
const NOT_PROPERTIES = ['offset', 'easing', 'composite', 'computedOffset'];

/** @type {WeakMap<Handle, Animation>} */
const animations = new WeakMap();

/** @param {string} name */
const dashed = (name) => (name.startsWith('--') ? name : name.replace('cssFloat', 'float').replace(/[A-Z]/g, '-$&').toLowerCase());

/** @param {unknown} value @returns {unknown[]} */
const listOf = (value) => (value === undefined ? [] : Array.isArray(value) ? value : [value]);

/** @param {Record<string, unknown>} source @returns {Frame} */
function readFrame(source) {
  const names = Object.keys(source ?? {}).filter((name) => !NOT_PROPERTIES.includes(name));
  return {
    offset: source?.offset == null ? null : Number(source.offset),
    computedOffset: NaN,
    easing: String(source?.easing ?? 'linear'),
    values: Object.fromEntries(names.map((name) => [name, String(source[name])])),
  };
}

/** From `{ opacity: [0, 1] }` to one keyframe for each offset. @param {Record<string, unknown>} source */
function readByProperty(source) {
  /** @type {Map<number, Frame>} */
  const byOffset = new Map();
  for (const name of Object.keys(source).filter((key) => !NOT_PROPERTIES.includes(key))) {
    listOf(source[name]).forEach((value, index, { length }) => {
      const computedOffset = length > 1 ? index / (length - 1) : 1;
      const frame = byOffset.get(computedOffset) ?? { ...readFrame({}), computedOffset };
      frame.values[name] = String(value);
      byOffset.set(computedOffset, frame);
    });
  }
  const [offsets, easings] = [listOf(source.offset), listOf(source.easing)];
  return [...byOffset.values()].sort((a, b) => a.computedOffset - b.computedOffset).map((frame, index) => ({
    ...frame,
    offset: offsets[index] == null ? null : Number(offsets[index]),
    computedOffset: offsets.length ? NaN : frame.computedOffset,
    easing: String(easings[index % easings.length] ?? 'linear'),
  }));
}

/** Spreads out the keyframes that have no offset. @param {Frame[]} frames */
function placeFrames(frames) {
  let known = -1;
  frames.forEach((frame, index) => {
    const implied = index === frames.length - 1 ? 1 : index === 0 ? 0 : frame.computedOffset;
    frame.computedOffset = frame.offset ?? implied;
    if (frame.offset === null && Number.isNaN(implied)) return;
    const from = frames[known]?.computedOffset ?? 0;
    if (!(frame.computedOffset >= from && frame.computedOffset <= 1)) throw new TypeError('Keyframe offsets must rise from 0 to 1.');
    for (let i = known + 1; i < index; i++) frames[i].computedOffset = from + ((frame.computedOffset - from) * (i - known)) / (index - known);
    known = index;
  });
  return frames;
}

class AnimationTimeline {
  get currentTime() { return AnimationHandle.now(); }
}

class DocumentTimeline extends AnimationTimeline {}

const timeline = new DocumentTimeline();

/** @type {(effect: AnimationEffect) => Handle} */
let handleOf;
/** The handle that the next effect should take, in place of a new one. @type {Handle | undefined} */
let adopted;

class AnimationEffect {
  #handle = adopted ?? AnimationHandle.create();
  #timing = adopted ? null : DEFAULT_TIMING;

  static { handleOf = (effect) => effect.#handle; }

  getTiming() { return { ...(this.#timing ?? this.#handle.timing) }; }

  getComputedTiming() {
    const { timing, playback: { endTime, currentTime, progress, currentIteration } } = this.#handle;
    const activeDuration = Number(timing.duration) * timing.iterations || 0;
    return { ...timing, activeDuration, currentIteration, endTime, localTime: currentTime, progress };
  }

  /** @param {Partial<Timing>} [changes] */
  updateTiming(changes) {
    const timing = this.getTiming();
    for (const key of /** @type {(keyof Timing)[]} */ (Object.keys(timing))) Object.assign(timing, { [key]: changes?.[key] ?? timing[key] });
    const { delay, endDelay, iterations, iterationStart, direction, fill, easing } = timing;
    const duration = timing.duration === 'auto' ? 0 : timing.duration;
    if (typeof duration !== 'number' || !(duration >= 0 && iterations >= 0 && iterationStart >= 0)) {
      throw new TypeError('duration, iterations and iterationStart must be numbers that are not negative.');
    }
    this.#handle.setTiming(delay, endDelay, duration, iterations, iterationStart, direction, fill === 'auto' ? 'none' : fill, easing);
    this.#timing = timing;
    animations.get(this.#handle)?.[SETTLE]();
  }
}

class KeyframeEffect extends AnimationEffect {
  /** @type {Frame[]} */
  #frames = [];

  /**
   * @param {Element | KeyframeEffect | null} target
   * @param {unknown} [keyframes]
   * @param {number | Partial<Timing> & { pseudoElement?: string | null }} [options]
   */
  constructor(target, keyframes, options) {
    super();
    if (adopted) return;
    if (target instanceof KeyframeEffect) {
      [keyframes, options, target] = [target.getKeyframes(), { ...target.getTiming(), pseudoElement: target.pseudoElement }, target.target];
    }
    const timing = typeof options === 'object' ? options : { duration: options === undefined ? undefined : Number(options) };
    this.updateTiming(timing);
    this.setKeyframes(keyframes);
    handleOf(this).setTarget(target, timing?.pseudoElement ?? null);
  }

  get target() { return handleOf(this).source.target; }
  set target(target) { handleOf(this).setTarget(target, this.pseudoElement); }
  get pseudoElement() { return handleOf(this).source.pseudoElement; }
  set pseudoElement(name) { handleOf(this).setTarget(this.target, name); }

  getKeyframes() { return this.#frames.map(({ values, ...frame }) => ({ ...frame, composite: 'auto', ...values })); }

  /** @param {any} keyframes */
  setKeyframes(keyframes) {
    const frames = placeFrames(keyframes?.[Symbol.iterator] ? Array.from(keyframes, readFrame) : readByProperty(keyframes ?? {}));
    const handle = handleOf(this);
    handle.clearKeyframes();
    for (const { computedOffset, easing, values } of frames) {
      handle.addKeyframe(computedOffset, easing, ...Object.entries(values).flatMap(([name, value]) => [dashed(name), value]));
    }
    this.#frames = frames;
  }
}

/** A promise that can be settled from outside, and knows whether it has been. @template T */
class Deferred {
  isSettled = false;
  /** @type {(value: T) => void} */
  #resolve = () => {};
  /** @type {(reason: unknown) => void} */
  #reject = () => {};
  /** @type {Promise<T>} */
  promise = new Promise((resolve, reject) => { [this.#resolve, this.#reject] = [resolve, reject]; });

  /** @param {T} value */
  resolve(value) {
    this.isSettled = true;
    this.#resolve(value);
  }

  abort() {
    this.isSettled = true;
    this.promise.catch(() => {});
    this.#reject(new DOMException('The user aborted a request.', 'AbortError'));
  }
}

const SETTLE = Symbol();

class Animation extends EventTarget {
  id = '';
  #effect;
  #handle;
  #wasIdle = true;
  /** @type {Deferred<Animation>} */
  #ready = new Deferred();
  /** @type {Deferred<Animation>} */
  #finished = new Deferred();
  /** @type {Record<string, Function | null>} */
  #handlers = {};

  /** @param {AnimationEffect | null} [effect] */
  constructor(effect = null) {
    super();
    this.#effect = effect;
    this.#handle = effect ? handleOf(effect) : AnimationHandle.create();
    animations.set(this.#handle, this);
    this.#handle.listen((type) => {
      this[SETTLE]();
      // The promises' reactions come before the event.
      if (type) Promise.resolve().then(() => this.dispatchEvent(new AnimationPlaybackEvent(type, { currentTime: this.currentTime, timelineTime: timeline.currentTime })));
    });
    this[SETTLE]();
  }

  /** Brings the two promises into line with the state. */
  [SETTLE]() {
    const { playState, pending } = this.#handle.playback;
    if (playState === 'idle' && !this.#wasIdle) {
      for (const deferred of [this.#ready, this.#finished]) deferred.abort();
      this.#ready = new Deferred();
    }
    this.#wasIdle = playState === 'idle';
    if (pending && this.#ready.isSettled) this.#ready = new Deferred();
    if (!pending) this.#ready.resolve(this);
    if (playState === 'finished' && !pending) this.#finished.resolve(this);
    else if (this.#finished.isSettled) this.#finished = new Deferred();
  }

  /** @param {(handle: Handle) => void} change */
  #change(change) {
    change(this.#handle);
    this[SETTLE]();
  }

  get effect() { return this.#effect; }
  get timeline() { return timeline; }
  get ready() { return this.#ready.promise; }
  get finished() { return this.#finished.promise; }
  get pending() { return this.#handle.playback.pending; }
  get playState() { return this.#handle.playback.playState; }
  get currentTime() { return this.#handle.playback.currentTime; }
  set currentTime(time) { this.#change((handle) => handle.seek(time ?? NaN)); }
  get startTime() { return this.#handle.playback.startTime; }
  set startTime(time) { this.#change((handle) => handle.setStart(time ?? NaN)); }
  get playbackRate() { return this.#handle.playback.playbackRate; }
  set playbackRate(rate) { this.#change((handle) => handle.setRate(rate)); }

  play() { this.#change((handle) => handle.play()); }
  pause() { this.#change((handle) => handle.pause()); }
  finish() { this.#change((handle) => handle.finish()); }
  cancel() { this.#change((handle) => handle.cancel()); }
  persist() { this.#handle.persist(); }
  commitStyles() { this.#handle.commitStyles(); }
  /** @param {number} rate */
  updatePlaybackRate(rate) { this.playbackRate = rate; }

  reverse() {
    this.#handle.setRate(-this.playbackRate);
    this.play();
  }

  static {
    for (const type of ['finish', 'cancel']) {
      Object.defineProperty(this.prototype, `on${type}`, {
        get() { return /** @type {Animation} */ (this).#handlers[type] ?? null; },
        set(handler) {
          const handlers = /** @type {Animation} */ (this).#handlers;
          if (!(type in handlers)) this.addEventListener(type, (/** @type {Event} */ event) => handlers[type]?.call(this, event));
          handlers[type] = typeof handler === 'function' ? handler : null;
        },
        enumerable: true,
        configurable: true,
      });
    }
  }
}

/** @param {Animation} animation */
const nameOf = ({ effect }) => effect && handleOf(effect).source.name;

class CSSAnimation extends Animation {
  get animationName() { return nameOf(this); }
}

class CSSTransition extends Animation {
  get transitionProperty() { return nameOf(this); }
}

/** For an animation that script has not seen before. @param {Handle} handle */
function adopt(handle) {
  adopted = handle;
  const effect = new KeyframeEffect(null);
  adopted = undefined;
  const { isTransition, name } = handle.source;
  return new (name === null ? Animation : isTransition ? CSSTransition : CSSAnimation)(effect);
}

module.exports = {
  Animation, AnimationEffect, AnimationTimeline, CSSAnimation, CSSTransition, DocumentTimeline, KeyframeEffect, timeline,

  /**
   * @this {Element}
   * @param {unknown} keyframes
   * @param {number | Partial<Timing> & { id?: string }} [options]
   */
  animate(keyframes, options) {
    const animation = new Animation(new KeyframeEffect(this, keyframes, options));
    if (typeof options === 'object') animation.id = String(options?.id ?? '');
    animation.play();
    return animation;
  },

  /**
   * @this {Node}
   * @param {{ subtree?: boolean }} [options]
   */
  getAnimations(options) {
    const handles = AnimationHandle.list(this, !(this instanceof Element) || Boolean(options?.subtree));
    return handles.map((handle) => animations.get(handle) ?? adopt(handle));
  },
};
